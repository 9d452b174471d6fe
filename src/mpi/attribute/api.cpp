#include "src/mpi/attribute/api.hpp"

#include "src/mpi/attribute/keyval.hpp"

namespace plumb::mpi::api {
namespace {

template <class Copy, class Erase>
int create_c_keyval(Kind kind, Copy* copy, Erase* erase, void* extra_state) {
  using Function = KeyvalCallbacks::Function;
  return create_keyval(
      kind, {Language::c, reinterpret_cast<Function>(copy), reinterpret_cast<Function>(erase),
             reinterpret_cast<MPI_Aint>(extra_state)});
}

int get_c_attribute(Annotated& object, int keyval, void* value) {
  if (!value) raise(MPI_ERR_ARG, "attribute_val is a null pointer");
  return get_attribute(object, keyval, *static_cast<void**>(value)) ? 1 : 0;
}

int copy_name(const Annotated& object, char* name) {
  const size_t length = object.name().copy(name, MPI_MAX_OBJECT_NAME - 1);
  name[length] = 0;
  return static_cast<int>(length);
}

}  // namespace

void Comm_create_keyval(MPI_Comm_copy_attr_function* copy, MPI_Comm_delete_attr_function* erase,
                        int& keyval, void* extra_state) {
  keyval = create_c_keyval(Kind::communicator, copy, erase, extra_state);
}
void Comm_free_keyval(int& keyval) { free_keyval(Kind::communicator, keyval); }
void Comm_set_attr(Comm& comm, int keyval, void* value) { set_attribute(comm, keyval, value); }
void Comm_get_attr(Comm& comm, int keyval, void* value, int& flag) {
  flag = get_c_attribute(comm, keyval, value);
}
void Comm_delete_attr(Comm& comm, int keyval) { delete_attribute(comm, keyval); }
void Comm_set_name(Comm& comm, std::string_view name) { comm.set_name(name); }
void Comm_get_name(Comm& comm, char& name, int& resultlen) { resultlen = copy_name(comm, &name); }

void Type_create_keyval(MPI_Type_copy_attr_function* copy, MPI_Type_delete_attr_function* erase,
                        int& keyval, void* extra_state) {
  keyval = create_c_keyval(Kind::datatype, copy, erase, extra_state);
}
void Type_free_keyval(int& keyval) { free_keyval(Kind::datatype, keyval); }
void Type_set_attr(Datatype& type, int keyval, void* value) { set_attribute(type, keyval, value); }
void Type_get_attr(Datatype& type, int keyval, void* value, int& flag) {
  flag = get_c_attribute(type, keyval, value);
}
void Type_delete_attr(Datatype& type, int keyval) { delete_attribute(type, keyval); }
void Type_set_name(Datatype& type, std::string_view name) { type.set_name(name); }
void Type_get_name(Datatype& type, char& name, int& resultlen) {
  resultlen = copy_name(type, &name);
}

void Win_create_keyval(MPI_Win_copy_attr_function* copy, MPI_Win_delete_attr_function* erase,
                       int& keyval, void* extra_state) {
  keyval = create_c_keyval(Kind::window, copy, erase, extra_state);
}
void Win_free_keyval(int& keyval) { free_keyval(Kind::window, keyval); }
void Win_set_attr(Window& win, int keyval, void* value) { set_attribute(win, keyval, value); }
void Win_get_attr(Window& win, int keyval, void* value, int& flag) {
  flag = get_c_attribute(win, keyval, value);
}
void Win_delete_attr(Window& win, int keyval) { delete_attribute(win, keyval); }
void Win_set_name(Window& win, std::string_view name) { win.set_name(name); }
void Win_get_name(Window& win, char& name, int& resultlen) { resultlen = copy_name(win, &name); }

}  // namespace plumb::mpi::api
