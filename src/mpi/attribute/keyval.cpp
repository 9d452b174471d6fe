#include "src/mpi/attribute/keyval.hpp"

#include "src/mpi/error/codes.hpp"

namespace plumb::mpi {
namespace {

bool is_predefined_keyval(int number) { return number >= 0 && number <= IMPI_HOST_COLOR + 1; }

Keyval& find_keyval(Kind kind, int number) {
  if (is_predefined_keyval(number))
    raise(MPI_ERR_KEYVAL, "keyval {} is predefined, and can only be read", number);
  const Slot* slot = library().handles.find(number);
  Keyval* keyval = nullptr;
  if (slot && slot->mark == Slot::mark_of(Kind::keyval))
    keyval = static_cast<Keyval*>(slot->object);
  if (!keyval) raise(MPI_ERR_KEYVAL, "keyval {} was never created, or has been freed", number);
  if (keyval->served() != kind)
    raise(MPI_ERR_KEYVAL, "keyval {} is for a {}, not a {}", number, name_of(keyval->served()),
          name_of(kind));
  return *keyval;
}

bool get_predefined(Annotated& object, int keyval, void*& value) {
  const bool for_windows = keyval >= MPI_WIN_BASE && keyval <= MPI_WIN_MODEL;
  if (object.kind() != (for_windows ? Kind::window : Kind::communicator))
    raise(MPI_ERR_KEYVAL, "predefined keyval {} is not for a {}", keyval, name_of(object.kind()));
  return object.predefined_attribute(keyval, value);
}

}  // namespace

void Keyval::check(int code, const char* callback) const {
  if (code == MPI_SUCCESS) return;
  raise(is_error_code(code) ? code : MPI_ERR_OTHER, "the {} callback of keyval {} returned {}",
        callback, number(), code);
}

template <class Number>
int Keyval::copy_in_fortran(MPI_Fint owner, const AttributeValue& value, AttributeValue& copy,
                            int& flag) const {
  using Callback = void (*)(MPI_Fint*, MPI_Fint*, Number*, Number*, Number*, MPI_Fint*, MPI_Fint*);
  MPI_Fint keyval = number(), code = MPI_SUCCESS;
  auto state = static_cast<Number>(callbacks_.extra_state);
  auto in = static_cast<Number>(value.for_fortran());
  Number out = 0;
  Unlocked unlocked(library().lock);
  reinterpret_cast<Callback>(callbacks_.copy)(&owner, &keyval, &state, &in, &out, &flag, &code);
  copy = {callbacks_.language, out};
  return code;
}

template <class Number>
int Keyval::delete_in_fortran(MPI_Fint owner, const AttributeValue& value) const {
  using Callback = void (*)(MPI_Fint*, MPI_Fint*, Number*, Number*, MPI_Fint*);
  MPI_Fint keyval = number(), code = MPI_SUCCESS;
  auto state = static_cast<Number>(callbacks_.extra_state);
  auto in = static_cast<Number>(value.for_fortran());
  Unlocked unlocked(library().lock);
  reinterpret_cast<Callback>(callbacks_.erase)(&owner, &keyval, &in, &state, &code);
  return code;
}

bool Keyval::call_copy(Object& owner, AttributeValue& value, AttributeValue& copy) const {
  if (!callbacks_.copy) return false;
  const Borrowed handle(owner);
  int flag = 0, code = MPI_SUCCESS;
  if (callbacks_.language == Language::fortran_integer) {
    code = copy_in_fortran<MPI_Fint>(handle.fortran(), value, copy, flag);
  } else if (callbacks_.language == Language::fortran_address) {
    code = copy_in_fortran<MPI_Aint>(handle.fortran(), value, copy, flag);
  } else {
    using Callback = int (*)(void*, int, void*, void*, void*, int*);
    void* out = nullptr;
    Unlocked unlocked(library().lock);
    code = reinterpret_cast<Callback>(callbacks_.copy)(
        handle.as<void*>(), number(), reinterpret_cast<void*>(callbacks_.extra_state),
        value.for_c(), &out, &flag);
    // A pointer to Fortran's number would dangle once the original had gone.
    copy = out == value.for_c() ? value : AttributeValue(out);
  }
  check(code, "copy");
  return flag != 0;
}

void Keyval::call_delete(Object& owner, AttributeValue& value) const {
  if (!callbacks_.erase) return;
  const Borrowed handle(owner);
  int code = MPI_SUCCESS;
  if (callbacks_.language == Language::fortran_integer) {
    code = delete_in_fortran<MPI_Fint>(handle.fortran(), value);
  } else if (callbacks_.language == Language::fortran_address) {
    code = delete_in_fortran<MPI_Aint>(handle.fortran(), value);
  } else {
    using Callback = int (*)(void*, int, void*, void*);
    Unlocked unlocked(library().lock);
    code = reinterpret_cast<Callback>(callbacks_.erase)(
        handle.as<void*>(), number(), value.for_c(),
        reinterpret_cast<void*>(callbacks_.extra_state));
  }
  check(code, "delete");
}

int create_keyval(Kind kind, KeyvalCallbacks callbacks) {
  return library().handles.publish(*make_ref<Keyval>(kind, callbacks)).index;
}

void free_keyval(Kind kind, int& keyval) {
  Keyval& found = find_keyval(kind, keyval);
  if (Handles::slot_of(found)->holds == 0)
    raise(MPI_ERR_KEYVAL, "keyval {} has been freed already", keyval);
  library().handles.retire(found);
  keyval = MPI_KEYVAL_INVALID;
}

void set_attribute(Annotated& object, int keyval, AttributeValue value) {
  object.attributes().set(object, find_keyval(object.kind(), keyval), value);
}

bool get_attribute(Annotated& object, int keyval, void*& value) {
  if (is_predefined_keyval(keyval)) return get_predefined(object, keyval, value);
  AttributeValue* found = object.attributes().find(find_keyval(object.kind(), keyval));
  if (found) value = found->for_c();
  return found != nullptr;
}

bool get_fortran_attribute(Annotated& object, int keyval, MPI_Aint& value) {
  if (!is_predefined_keyval(keyval)) {
    const AttributeValue* found = object.attributes().find(find_keyval(object.kind(), keyval));
    if (found) value = found->for_fortran();
    return found != nullptr;
  }
  void* pointer = nullptr;
  if (!get_predefined(object, keyval, pointer)) return false;
  if (keyval == MPI_WIN_BASE)
    value = reinterpret_cast<MPI_Aint>(pointer);
  else
    value = keyval == MPI_WIN_SIZE ? *static_cast<MPI_Aint*>(pointer) : *static_cast<int*>(pointer);
  return true;
}

void delete_attribute(Annotated& object, int keyval) {
  object.attributes().erase(object, find_keyval(object.kind(), keyval));
}

}  // namespace plumb::mpi
