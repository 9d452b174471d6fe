#include "src/mpi/attribute/keyval.hpp"

#include "src/mpi/error/codes.hpp"

namespace plumb::mpi {
namespace {

bool is_predefined_keyval(int number) {
  return Front::is_constant(number) && number != MPI_KEYVAL_INVALID;
}

Keyval& find_keyval(Kind kind, int number) {
  if (is_predefined_keyval(number))
    raise(MPI_ERR_KEYVAL, "keyval {} is predefined, and can only be read", shown(number));
  const Slot* slot = Handles::find(number);
  Keyval* keyval = nullptr;
  if (slot && slot->mark == Slot::mark_of(Kind::keyval))
    keyval = static_cast<Keyval*>(slot->object);
  if (!keyval)
    raise(MPI_ERR_KEYVAL, "keyval {} was never created, or has been freed", shown(number));
  if (keyval->served() != kind)
    raise(MPI_ERR_KEYVAL, "keyval {} is for a {}, not a {}", number, name_of(keyval->served()),
          name_of(kind));
  return *keyval;
}

bool get_predefined(const Front& front, Annotated& object, int keyval, void*& value) {
  const bool for_windows = keyval >= MPI_WIN_BASE && keyval <= MPI_WIN_MODEL;
  if (object.kind() != (for_windows ? Kind::window : Kind::communicator))
    raise(MPI_ERR_KEYVAL, "predefined keyval {} is not for a {}", shown(keyval),
          name_of(object.kind()));
  return object.predefined_attribute(front, keyval, value);
}

}  // namespace

void Keyval::check(int code, const char* callback) const {
  if (code == MPI_SUCCESS) return;
  const int converted = callbacks_.front.to_core(error_set, code);
  raise(is_error_code(callbacks_.front, converted) ? converted : MPI_ERR_OTHER,
        "the {} callback of keyval {} returned {}", callback, number(), code);
}

template <class Number>
int Keyval::copy_in_fortran(int owner, const AttributeValue& value, AttributeValue& copy,
                            int& flag) const {
  using Callback = void (*)(int*, int*, Number*, Number*, Number*, int*, int*);
  int keyval = number(), code = MPI_SUCCESS;
  auto state = static_cast<Number>(callbacks_.extra_state);
  auto in = static_cast<Number>(value.for_fortran());
  Number out = 0;
  Unlocked unlocked(library().lock);
  reinterpret_cast<Callback>(callbacks_.copy)(&owner, &keyval, &state, &in, &out, &flag, &code);
  copy = {callbacks_.language, out};
  return code;
}

template <class Number>
int Keyval::delete_in_fortran(int owner, const AttributeValue& value) const {
  using Callback = void (*)(int*, int*, Number*, Number*, int*);
  int keyval = number(), code = MPI_SUCCESS;
  auto state = static_cast<Number>(callbacks_.extra_state);
  auto in = static_cast<Number>(value.for_fortran());
  Unlocked unlocked(library().lock);
  reinterpret_cast<Callback>(callbacks_.erase)(&owner, &keyval, &in, &state, &code);
  return code;
}

bool Keyval::call_copy(Object& owner, AttributeValue& value, AttributeValue& copy) const {
  if (!callbacks_.copy) return false;
  if (reinterpret_cast<intptr_t>(callbacks_.copy) == callbacks_.front.duplicating_callback) {
    copy = value;
    return true;
  }
  const Borrowed handle(owner);
  int flag = 0, code = MPI_SUCCESS;
  if (callbacks_.language == Language::fortran_integer) {
    code = copy_in_fortran<int>(callbacks_.front.fortran_handle(handle.slot()), value, copy, flag);
  } else if (callbacks_.language == Language::fortran_address) {
    code =
        copy_in_fortran<int64_t>(callbacks_.front.fortran_handle(handle.slot()), value, copy, flag);
  } else {
    using Callback = int (*)(uintptr_t, int, void*, void*, void*, int*);
    void* out = nullptr;
    Unlocked unlocked(library().lock);
    code = reinterpret_cast<Callback>(callbacks_.copy)(
        callbacks_.front.c_handle(handle.slot()), number(),
        reinterpret_cast<void*>(callbacks_.extra_state), value.for_c(), &out, &flag);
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
    code = delete_in_fortran<int>(callbacks_.front.fortran_handle(handle.slot()), value);
  } else if (callbacks_.language == Language::fortran_address) {
    code = delete_in_fortran<int64_t>(callbacks_.front.fortran_handle(handle.slot()), value);
  } else {
    using Callback = int (*)(uintptr_t, int, void*, void*);
    Unlocked unlocked(library().lock);
    code = reinterpret_cast<Callback>(callbacks_.erase)(
        callbacks_.front.c_handle(handle.slot()), number(), value.for_c(),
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

bool get_attribute(const Front& front, Annotated& object, int keyval, void*& value) {
  if (is_predefined_keyval(keyval)) return get_predefined(front, object, keyval, value);
  AttributeValue* found = object.attributes().find(find_keyval(object.kind(), keyval));
  if (found) value = found->for_c();
  return found != nullptr;
}

bool get_fortran_attribute(const Front& front, Annotated& object, int keyval, int64_t& value) {
  if (!is_predefined_keyval(keyval)) {
    const AttributeValue* found = object.attributes().find(find_keyval(object.kind(), keyval));
    if (found) value = found->for_fortran();
    return found != nullptr;
  }
  void* pointer = nullptr;
  if (!get_predefined(front, object, keyval, pointer)) return false;
  if (keyval == MPI_WIN_BASE)
    value = reinterpret_cast<int64_t>(pointer);
  else
    value = keyval == MPI_WIN_SIZE ? *static_cast<int64_t*>(pointer) : *static_cast<int*>(pointer);
  return true;
}

void delete_attribute(Annotated& object, int keyval) {
  object.attributes().erase(object, find_keyval(object.kind(), keyval));
}

}  // namespace plumb::mpi
