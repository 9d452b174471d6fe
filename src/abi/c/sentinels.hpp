#pragma once

#include <mpi.h>

// The common blocks whose addresses stand for MPI_BOTTOM and the like in Fortran. A Fortran
// program's own definitions take the place of the library's.
extern "C" {
OMPI_DECLSPEC extern MPI_Fint mpi_fortran_bottom_;
OMPI_DECLSPEC extern MPI_Fint mpi_fortran_in_place_;
OMPI_DECLSPEC extern MPI_Fint mpi_fortran_status_ignore_[2];
OMPI_DECLSPEC extern MPI_Fint mpi_fortran_statuses_ignore_[2];
OMPI_DECLSPEC extern MPI_Fint mpi_fortran_errcodes_ignore_;
OMPI_DECLSPEC extern MPI_Fint mpi_fortran_unweighted_;
OMPI_DECLSPEC extern MPI_Fint mpi_fortran_weights_empty_;
OMPI_DECLSPEC extern char mpi_fortran_argv_null_;
OMPI_DECLSPEC extern char mpi_fortran_argvs_null_;
}

namespace plumb::mpi {

inline bool is_ignored_status(const void* status) {
  return status == mpi_fortran_status_ignore_ || status == mpi_fortran_statuses_ignore_;
}

}  // namespace plumb::mpi
