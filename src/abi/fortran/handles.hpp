#pragma once

#include <mpi.h>

#include <type_traits>

// This folder is compiled once for each ABI that has Fortran, with the mpi.h that is generated for
// it.
namespace plumb::fortran {

// One type of handle. It cannot go by its C type, since in MPICH nearly all are int.
template <class Handle, Handle (*f2c)(MPI_Fint), MPI_Fint (*c2f)(Handle)>
struct HandleType {
  using C = Handle;

  static C to_c(MPI_Fint handle) {
    if constexpr (std::is_same_v<C, MPI_Fint>)
      return handle;
    else
      return f2c(handle);
  }

  static MPI_Fint from_c(C handle) {
    if constexpr (std::is_same_v<C, MPI_Fint>)
      return handle;
    else
      return c2f(handle);
  }
};

using Comm = HandleType<MPI_Comm, PMPI_Comm_f2c, PMPI_Comm_c2f>;
using Datatype = HandleType<MPI_Datatype, PMPI_Type_f2c, PMPI_Type_c2f>;
using Errhandler = HandleType<MPI_Errhandler, PMPI_Errhandler_f2c, PMPI_Errhandler_c2f>;
using File = HandleType<MPI_File, PMPI_File_f2c, PMPI_File_c2f>;
using Group = HandleType<MPI_Group, PMPI_Group_f2c, PMPI_Group_c2f>;
using Info = HandleType<MPI_Info, PMPI_Info_f2c, PMPI_Info_c2f>;
using Message = HandleType<MPI_Message, PMPI_Message_f2c, PMPI_Message_c2f>;
using Op = HandleType<MPI_Op, PMPI_Op_f2c, PMPI_Op_c2f>;
using Request = HandleType<MPI_Request, PMPI_Request_f2c, PMPI_Request_c2f>;
using Session = HandleType<MPI_Session, PMPI_Session_f2c, PMPI_Session_c2f>;
using Win = HandleType<MPI_Win, PMPI_Win_f2c, PMPI_Win_c2f>;

}  // namespace plumb::fortran
