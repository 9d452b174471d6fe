#include "src/mpi/caching/api.hpp"

#include "src/mpi/attribute/keyval.hpp"

namespace plumb::mpi::api {
namespace {

int create_c_keyval(const Front& front, Kind kind, AnyFunction* copy, AnyFunction* erase,
                    void* extra_state) {
  return create_keyval(kind,
                       {front, Language::c, copy, erase, reinterpret_cast<int64_t>(extra_state)});
}

int get_c_attribute(const Front& front, Annotated& object, int keyval, void* value) {
  if (!value) raise(MPI_ERR_ARG, "attribute_val is a null pointer");
  return get_attribute(front, object, keyval, *static_cast<void**>(value)) ? 1 : 0;
}

// Since MPI-4.1 a null handle has a name too.
template <class T>
int copy_name(const Front& front, Argument<HandleOf<T>> handle, std::string_view null_name,
              char* name) {
  const bool is_null = front.version > 4 && handle.value == null_handle<T::own_kind>;
  const std::string_view text = is_null ? null_name : resolve<T>(handle.value, handle.name).name();
  const size_t length = text.copy(name, front.max_object_name - 1);
  name[length] = 0;
  return static_cast<int>(length);
}

}  // namespace

void Comm_create_keyval(const Front& front, AnyFunction* copy, AnyFunction* erase, int& keyval,
                        void* extra_state) {
  keyval = create_c_keyval(front, Kind::communicator, copy, erase, extra_state);
}
void Comm_free_keyval(int& keyval) { free_keyval(Kind::communicator, keyval); }
void Comm_set_attr(Comm& comm, int keyval, void* value) { set_attribute(comm, keyval, value); }
void Comm_get_attr(const Front& front, Comm& comm, int keyval, void* value, int& flag) {
  flag = get_c_attribute(front, comm, keyval, value);
}
void Comm_delete_attr(Comm& comm, int keyval) { delete_attribute(comm, keyval); }
void Comm_set_name(const Front& front, Comm& comm, std::string_view name) {
  comm.set_name(name.substr(0, front.max_object_name - 1));
}
void Comm_get_name(const Front& front, Argument<CommHandle> comm, char& name, int& resultlen) {
  resultlen = copy_name<Comm>(front, comm, "MPI_COMM_NULL", &name);
}

void Type_create_keyval(const Front& front, AnyFunction* copy, AnyFunction* erase, int& keyval,
                        void* extra_state) {
  keyval = create_c_keyval(front, Kind::datatype, copy, erase, extra_state);
}
void Type_free_keyval(int& keyval) { free_keyval(Kind::datatype, keyval); }
void Type_set_attr(Datatype& type, int keyval, void* value) { set_attribute(type, keyval, value); }
void Type_get_attr(const Front& front, Datatype& type, int keyval, void* value, int& flag) {
  flag = get_c_attribute(front, type, keyval, value);
}
void Type_delete_attr(Datatype& type, int keyval) { delete_attribute(type, keyval); }
void Type_set_name(const Front& front, Datatype& type, std::string_view name) {
  type.set_name(name.substr(0, front.max_object_name - 1));
}
void Type_get_name(const Front& front, Argument<DatatypeHandle> type, char& name, int& resultlen) {
  resultlen = copy_name<Datatype>(front, type, "MPI_DATATYPE_NULL", &name);
}

void Win_create_keyval(const Front& front, AnyFunction* copy, AnyFunction* erase, int& keyval,
                       void* extra_state) {
  keyval = create_c_keyval(front, Kind::window, copy, erase, extra_state);
}
void Win_free_keyval(int& keyval) { free_keyval(Kind::window, keyval); }
void Win_set_attr(Window& win, int keyval, void* value) { set_attribute(win, keyval, value); }
void Win_get_attr(const Front& front, Window& win, int keyval, void* value, int& flag) {
  flag = get_c_attribute(front, win, keyval, value);
}
void Win_delete_attr(Window& win, int keyval) { delete_attribute(win, keyval); }
void Win_set_name(const Front& front, Window& win, std::string_view name) {
  win.set_name(name.substr(0, front.max_object_name - 1));
}
void Win_get_name(const Front& front, Argument<WinHandle> win, char& name, int& resultlen) {
  resultlen = copy_name<Window>(front, win, "MPI_WIN_NULL", &name);
}

}  // namespace plumb::mpi::api
