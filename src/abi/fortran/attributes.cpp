// An attribute remembers which language set it, so these have entry points of their own in libmpi.

#include "src/abi/fortran/arguments.hpp"

namespace plumb::fortran {

using mpi::AnyFunction;
using mpi::FortranWidth;
using mpi::Kind;

namespace {

template <class Value>
constexpr FortranWidth width_of =
    std::is_same_v<Value, MPI_Fint> ? FortranWidth::integer : FortranWidth::address;

template <class Value>
int get_attribute(const char* call, Kind kind, MPI_Fint owner, int keyval, Value* value,
                  MPI_Fint* flag) {
  MPI_Aint found = 0;
  const int code = plumb_get_fortran_attribute(call, kind, owner, c_keyval(keyval), &found, flag);
  if (code == MPI_SUCCESS && *flag) *value = static_cast<Value>(found);
  return code;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): Value is a type.
#define PLUMB_CREATE_KEYVAL(lower, UPPER, Mixed, kind, Value)                                     \
  void plumb_##lower(AnyFunction* copy_fn, AnyFunction* delete_fn, MPI_Fint* keyval,              \
                     const Value* extra_state, MPI_Fint* ierror) {                                \
    finish(ierror, plumb_create_fortran_keyval(#Mixed, kind, width_of<Value>, copy_fn, delete_fn, \
                                               *extra_state, keyval));                            \
  }                                                                                               \
  PLUMB_FORTRAN_NAMES(lower, UPPER, Mixed)

#define PLUMB_SET_ATTRIBUTE(lower, UPPER, Mixed, kind, Value)                                    \
  void plumb_##lower(const MPI_Fint* owner, const MPI_Fint* keyval, const Value* value,          \
                     MPI_Fint* ierror) {                                                         \
    finish(ierror,                                                                               \
           plumb_set_fortran_attribute(#Mixed, kind, *owner, *keyval, width_of<Value>, *value)); \
  }                                                                                              \
  PLUMB_FORTRAN_NAMES(lower, UPPER, Mixed)

#define PLUMB_GET_ATTRIBUTE(lower, UPPER, Mixed, kind, Value)                                     \
  void plumb_##lower(const MPI_Fint* owner, const MPI_Fint* keyval, Value* value, MPI_Fint* flag, \
                     MPI_Fint* ierror) {                                                          \
    finish(ierror, get_attribute(#Mixed, kind, *owner, *keyval, value, flag));                    \
  }                                                                                               \
  PLUMB_FORTRAN_NAMES(lower, UPPER, Mixed)
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

PLUMB_CREATE_KEYVAL(mpi_keyval_create, MPI_KEYVAL_CREATE, MPI_Keyval_create, Kind::communicator,
                    MPI_Fint)
PLUMB_SET_ATTRIBUTE(mpi_attr_put, MPI_ATTR_PUT, MPI_Attr_put, Kind::communicator, MPI_Fint)
PLUMB_GET_ATTRIBUTE(mpi_attr_get, MPI_ATTR_GET, MPI_Attr_get, Kind::communicator, MPI_Fint)

PLUMB_CREATE_KEYVAL(mpi_comm_create_keyval, MPI_COMM_CREATE_KEYVAL, MPI_Comm_create_keyval,
                    Kind::communicator, MPI_Aint)
PLUMB_SET_ATTRIBUTE(mpi_comm_set_attr, MPI_COMM_SET_ATTR, MPI_Comm_set_attr, Kind::communicator,
                    MPI_Aint)
PLUMB_GET_ATTRIBUTE(mpi_comm_get_attr, MPI_COMM_GET_ATTR, MPI_Comm_get_attr, Kind::communicator,
                    MPI_Aint)

PLUMB_CREATE_KEYVAL(mpi_type_create_keyval, MPI_TYPE_CREATE_KEYVAL, MPI_Type_create_keyval,
                    Kind::datatype, MPI_Aint)
PLUMB_SET_ATTRIBUTE(mpi_type_set_attr, MPI_TYPE_SET_ATTR, MPI_Type_set_attr, Kind::datatype,
                    MPI_Aint)
PLUMB_GET_ATTRIBUTE(mpi_type_get_attr, MPI_TYPE_GET_ATTR, MPI_Type_get_attr, Kind::datatype,
                    MPI_Aint)

PLUMB_CREATE_KEYVAL(mpi_win_create_keyval, MPI_WIN_CREATE_KEYVAL, MPI_Win_create_keyval,
                    Kind::window, MPI_Aint)
PLUMB_SET_ATTRIBUTE(mpi_win_set_attr, MPI_WIN_SET_ATTR, MPI_Win_set_attr, Kind::window, MPI_Aint)
PLUMB_GET_ATTRIBUTE(mpi_win_get_attr, MPI_WIN_GET_ATTR, MPI_Win_get_attr, Kind::window, MPI_Aint)
}
}  // namespace plumb::fortran
