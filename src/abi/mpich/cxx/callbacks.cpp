// Operations, attributes, error handlers and generalized requests whose callbacks are in C++.

#include "src/abi/closures.hpp"
#include "src/abi/common/languages.hpp"
#include "src/abi/mpich/cxx/classes.hpp"

namespace MPI {
namespace {

using plumb::Closures;
using plumb::mpi::AnyFunction;
using plumb::mpi::Kind;

// Calls `use` with the object for a handle. Comm is abstract, and a callback may ask which kind of
// communicator it has been given.
template <class Class>
auto with_object(decltype(Class::handle) handle, auto use) {
  const auto as = [&](auto object) { return use(object); };
  if constexpr (std::is_same_v<Class, Comm>) {
    int is_inter = 0, topology = MPI_UNDEFINED;
    if (handle == MPI_COMM_NULL) return as(Nullcomm());
    PMPI_Comm_test_inter(handle, &is_inter);
    if (is_inter) return as(Intercomm(handle));
    PMPI_Topo_test(handle, &topology);
    if (topology == MPI_CART) return as(Cartcomm(handle));
    return topology == MPI_GRAPH ? as(Graphcomm(handle)) : as(Intracomm(handle));
  } else {
    return as(Class(handle));
  }
}

using Reduction = void(const void*, void*, int, const Datatype&);

void reduce(void* in, void* inout, const int* count, const MPI_Datatype* datatype,
            Reduction* function) {
  function(in, inout, *count, *datatype);
}

template <class Class>
struct Attribute {
  int (*copy_function)(const Class&, int, void*, void*, void*, bool&);
  int (*delete_function)(Class&, int, void*, void*);
  void* extra_state;

  static int copy(int owner, int keyval, void* state, void* value, void* result, int* flag) {
    const Attribute& self = Closures<Attribute>::at(state);
    bool is_copied = false;
    const int code = with_object<Class>(owner, [&](Class& object) {
      if (!self.copy_function) return MPI_SUCCESS;
      return self.copy_function(object, keyval, self.extra_state, value, result, is_copied);
    });
    *flag = is_copied;
    return code;
  }

  static int erase(int owner, int keyval, void* value, void* state) {
    const Attribute& self = Closures<Attribute>::at(state);
    if (!self.delete_function) return MPI_SUCCESS;
    return with_object<Class>(owner, [&](Class& object) {
      return self.delete_function(object, keyval, value, self.extra_state);
    });
  }

  int create(decltype(MPI_Comm_create_keyval) create_keyval) const {
    int keyval = MPI_KEYVAL_INVALID;
    create_keyval(copy, erase, &keyval, Closures<Attribute>::acquire(*this));
    return keyval;
  }
};

template <class Class>
Errhandler create_error_handler(const char* call, Kind kind, void (*function)(Class&, int*, ...)) {
  using Function = decltype(function);
  const auto caller = [](AnyFunction* called, uintptr_t handle, int, int& code, const char*) {
    with_object<Class>((decltype(Class::handle))handle,
                       [&](Class& object) { reinterpret_cast<Function>(called)(object, &code); });
  };
  Errhandler handler;
  plumb_create_error_handler(call, kind, caller, reinterpret_cast<AnyFunction*>(function),
                             &handler.handle);
  return handler;
}

[[gnu::constructor]] void define_throwing_handler() {
  plumb_define_cxx_error_handler([](int code) { throw Exception(code); });
}

struct Operation {
  int (*query_function)(void*, Status&);
  int (*free_function)(void*);
  int (*cancel_function)(void*, bool);
  void* extra_state;

  static int query(void* state, MPI_Status* status) {
    const Operation& self = Closures<Operation>::at(state);
    Status result(*status);
    const int code = self.query_function(self.extra_state, result);
    *status = result.handle;
    return code;
  }

  static int free(void* state) {
    const Operation self = Closures<Operation>::at(state);
    Closures<Operation>::release(state);
    return self.free_function(self.extra_state);
  }

  static int cancel(void* state, int is_complete) {
    const Operation& self = Closures<Operation>::at(state);
    return self.cancel_function(self.extra_state, is_complete != 0);
  }
};

}  // namespace

PLUMB_EXPORTED constinit Errhandler ERRORS_THROW_EXCEPTIONS{MPIR_ERRORS_THROW_EXCEPTIONS};

void Op::Init(Reduction* function, bool commute) {
  auto* caller = reinterpret_cast<MPI_User_function*>(reinterpret_cast<AnyFunction*>(reduce));
  if (MPI_Op_create(caller, commute, &handle) == MPI_SUCCESS)
    plumb_set_cxx_op_callback(handle, reinterpret_cast<AnyFunction*>(function));
}

int Comm::Create_keyval(decltype(Attribute<Comm>::copy_function) copy,
                        decltype(Attribute<Comm>::delete_function) erase, void* extra_state) {
  return Attribute<Comm>{copy, erase, extra_state}.create(MPI_Comm_create_keyval);
}

int Datatype::Create_keyval(decltype(Attribute<Datatype>::copy_function) copy,
                            decltype(Attribute<Datatype>::delete_function) erase,
                            void* extra_state) {
  return Attribute<Datatype>{copy, erase, extra_state}.create(MPI_Type_create_keyval);
}

int Win::Create_keyval(decltype(Attribute<Win>::copy_function) copy,
                       decltype(Attribute<Win>::delete_function) erase, void* extra_state) {
  return Attribute<Win>{copy, erase, extra_state}.create(MPI_Win_create_keyval);
}

Errhandler Comm::Create_errhandler(void (*function)(Comm&, int*, ...)) {
  return create_error_handler("MPI_Comm_create_errhandler", Kind::communicator, function);
}

Errhandler Win::Create_errhandler(void (*function)(Win&, int*, ...)) {
  return create_error_handler("MPI_Win_create_errhandler", Kind::window, function);
}

Errhandler File::Create_errhandler(void (*function)(File&, int*, ...)) {
  return create_error_handler("MPI_File_create_errhandler", Kind::file, function);
}

Grequest Grequest::Start(int (*query)(void*, Status&), int (*free)(void*),
                         int (*cancel)(void*, bool), void* extra_state) {
  void* state = Closures<Operation>::acquire({query, free, cancel, extra_state});
  Grequest request;
  if (MPI_Grequest_start(Operation::query, Operation::free, Operation::cancel, state,
                         &request.handle) != MPI_SUCCESS)
    Closures<Operation>::release(state);
  return request;
}

}  // namespace MPI
