// Each of a keyval's two callbacks may be in C or in C++.

#include "src/abi/closures.hpp"
#include "src/abi/openmpi/cxx/wrapped.hpp"

namespace plumb::cxx {
namespace {

template <class Class, class Handle>
struct Keyval {
  int (*c_copy)(Handle, int, void*, void*, void*, int*);
  int (*c_delete)(Handle, int, void*, void*);
  typename Class::Copy_attr_function* cxx_copy;
  typename Class::Delete_attr_function* cxx_delete;
  void* extra_state;

  static int copy(Handle owner, int keyval, void* state, void* value, void* result, int* flag) {
    const Keyval& self = Closures<Keyval>::at(state);
    if (self.c_copy) return self.c_copy(owner, keyval, self.extra_state, value, result, flag);
    bool copied = false;
    const int code = with_object(owner, [&](Class& object) {
      if (!self.cxx_copy) return MPI_SUCCESS;
      return self.cxx_copy(object, keyval, self.extra_state, value, result, copied);
    });
    *flag = copied ? 1 : 0;
    return code;
  }

  static int remove(Handle owner, int keyval, void* value, void* state) {
    const Keyval& self = Closures<Keyval>::at(state);
    if (self.c_delete) return self.c_delete(owner, keyval, value, self.extra_state);
    if (!self.cxx_delete) return MPI_SUCCESS;
    return with_object(owner, [&](Class& object) {
      return self.cxx_delete(object, keyval, value, self.extra_state);
    });
  }

  template <class Create>
  int create(Create create_keyval, int& keyval) const {
    return create_keyval(copy, remove, &keyval, Closures<Keyval>::acquire(*this));
  }
};

}  // namespace
}  // namespace plumb::cxx

int MPI::Comm::do_create_keyval(MPI_Comm_copy_attr_function* c_copy_fn,
                                MPI_Comm_delete_attr_function* c_delete_fn,
                                Copy_attr_function* cxx_copy_fn,
                                Delete_attr_function* cxx_delete_fn, void* extra_state,
                                int& keyval) {
  return plumb::cxx::Keyval<Comm, MPI_Comm>{c_copy_fn, c_delete_fn, cxx_copy_fn, cxx_delete_fn,
                                            extra_state}
      .create(MPI_Comm_create_keyval, keyval);
}

int MPI::Datatype::do_create_keyval(MPI_Type_copy_attr_function* c_copy_fn,
                                    MPI_Type_delete_attr_function* c_delete_fn,
                                    Copy_attr_function* cxx_copy_fn,
                                    Delete_attr_function* cxx_delete_fn, void* extra_state,
                                    int& keyval) {
  return plumb::cxx::Keyval<Datatype, MPI_Datatype>{c_copy_fn, c_delete_fn, cxx_copy_fn,
                                                    cxx_delete_fn, extra_state}
      .create(MPI_Type_create_keyval, keyval);
}

int MPI::Win::do_create_keyval(MPI_Win_copy_attr_function* c_copy_fn,
                               MPI_Win_delete_attr_function* c_delete_fn,
                               Copy_attr_function* cxx_copy_fn, Delete_attr_function* cxx_delete_fn,
                               void* extra_state, int& keyval) {
  return plumb::cxx::Keyval<Win, MPI_Win>{c_copy_fn, c_delete_fn, cxx_copy_fn, cxx_delete_fn,
                                          extra_state}
      .create(MPI_Win_create_keyval, keyval);
}
