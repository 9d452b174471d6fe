// What MPICH's `mpi` and `mpi_f08` modules define themselves, beside MPI's procedures.

#include <cstring>

#include "src/abi/fortran/arguments.hpp"

namespace plumb::fortran {

// gfortran's description of a type, which a program needs to put one in a CLASS(*) variable.
struct DerivedType {
  int hash;
  size_t size;
  const DerivedType* extends;
  const void* initial_value;
  void (*copy)(const void* from, void* to);
  void (*finalize)() = nullptr;
  void (*deallocate)() = nullptr;
};

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names being declared.
#define PLUMB_HANDLE_CONSTANT(name, value)                           \
  extern const MPI_Fint plumb_##name = static_cast<MPI_Fint>(value); \
  PLUMB_MODULE_NAMES(plumb_##name, mpi_f08_compile_constants, name)

#define PLUMB_DERIVED_TYPE(module, name, hash, kind)                                          \
  PLUMB_FORTRAN_ALIAS(copy_##kind, __##module##_MOD___copy_##name)                            \
  [[gnu::visibility("default")]] decltype(blank_##kind) __##module##_MOD___def_init_##name{}; \
  [[gnu::visibility("default")]] DerivedType __##module##_MOD___vtab_##name{                  \
      hash, sizeof blank_##kind, nullptr, &blank_##kind, copy_##kind};

#define PLUMB_SIZEOF(bytes)                                                   \
  void size_is_##bytes(const void* /*x*/, MPI_Fint* size, MPI_Fint* ierror) { \
    *size = bytes;                                                            \
    finish(ierror, MPI_SUCCESS);                                              \
  }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

MPI_Fint are_equal(const MPI_Fint* left, const MPI_Fint* right) { return *left == *right; }
MPI_Fint differ(const MPI_Fint* left, const MPI_Fint* right) { return *left != *right; }
MPI_Fint same_handle(MPI_Fint handle) { return handle; }

MPI_Fint blank_handle;
MPI_Status blank_status;
void copy_handle(const void* from, void* to) { std::memmove(to, from, sizeof blank_handle); }
void copy_status(const void* from, void* to) { std::memmove(to, from, sizeof blank_status); }

#include "modules.inc"

void assign_status(void* to, const void* from) { copy_status(from, to); }
PLUMB_MODULE_NAMES(assign_status, mpi_f08_types, mpi_status_c_assign_f08)
PLUMB_MODULE_NAMES(assign_status, mpi_f08_types, mpi_status_f08_assign_c)

// A status has the same bytes in every language.
void convert_status(const void* from, void* to, MPI_Fint* ierror) {
  finish(ierror, PMPI_Status_f2c(static_cast<const MPI_Fint*>(from), static_cast<MPI_Status*>(to)));
}
#define PLUMB_STATUS_CONVERSION(way)                                  \
  PLUMB_MODULE_NAMES(convert_status, mpi_f08_types, mpi_status_##way) \
  PLUMB_MODULE_NAMES(convert_status, mpi_f08_types, pmpi_status_##way)
PLUMB_STATUS_CONVERSION(c2f08)
PLUMB_STATUS_CONVERSION(f082c)
PLUMB_STATUS_CONVERSION(f2f08)
PLUMB_STATUS_CONVERSION(f082f)

void plumb_mpi_op_create_c(MPI_User_function_c* function, const MPI_Fint* commute, MPI_Fint* op,
                           MPI_Fint* ierror) {
  finish(ierror, PMPI_Op_create_c(function, *commute, op));
}
PLUMB_F08_NAMES(plumb_mpi_op_create_c, op_create_c_f08_)
}
}  // namespace plumb::fortran
