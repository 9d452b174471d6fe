#pragma once

#include "abi/prototypes.hpp"

namespace plumb::fortran {

template <class Handle>
Handle to_c(MPI_Fint handle);

#define PLUMB_CONVERSIONS(Handle, stem)         \
  template <>                                   \
  inline Handle to_c<Handle>(MPI_Fint handle) { \
    return PMPI_##stem##_f2c(handle);           \
  }                                             \
  inline MPI_Fint from_c(Handle handle) { return PMPI_##stem##_c2f(handle); }

PLUMB_CONVERSIONS(MPI_Comm, Comm)
PLUMB_CONVERSIONS(MPI_Datatype, Type)
PLUMB_CONVERSIONS(MPI_Errhandler, Errhandler)
PLUMB_CONVERSIONS(MPI_File, File)
PLUMB_CONVERSIONS(MPI_Group, Group)
PLUMB_CONVERSIONS(MPI_Info, Info)
PLUMB_CONVERSIONS(MPI_Message, Message)
PLUMB_CONVERSIONS(MPI_Op, Op)
PLUMB_CONVERSIONS(MPI_Request, Request)
PLUMB_CONVERSIONS(MPI_Session, Session)
PLUMB_CONVERSIONS(MPI_Win, Win)
#undef PLUMB_CONVERSIONS

}  // namespace plumb::fortran
