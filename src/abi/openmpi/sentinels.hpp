#pragma once

// The common blocks whose addresses stand for MPI_BOTTOM and the like in Fortran. A Fortran
// program's own definitions take the place of the library's.
#pragma GCC visibility push(default)
extern "C" {
extern int mpi_fortran_bottom_;
extern int mpi_fortran_in_place_;
extern int mpi_fortran_status_ignore_[2];
extern int mpi_fortran_statuses_ignore_[2];
extern int mpi_fortran_errcodes_ignore_;
extern int mpi_fortran_unweighted_;
extern int mpi_fortran_weights_empty_;
extern char mpi_fortran_argv_null_;
extern char mpi_fortran_argvs_null_;
}
#pragma GCC visibility pop
