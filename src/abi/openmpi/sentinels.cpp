#include "src/abi/openmpi/sentinels.hpp"

#include "src/abi/common/api.hpp"

// gfortran aligns a common block to 16 bytes, and the linker warns of a definition with less.
alignas(16) int mpi_fortran_bottom_;
alignas(16) int mpi_fortran_in_place_;
alignas(16) int mpi_fortran_status_ignore_[2];
alignas(16) int mpi_fortran_statuses_ignore_[2];
alignas(16) int mpi_fortran_errcodes_ignore_;
alignas(16) int mpi_fortran_unweighted_;
alignas(16) int mpi_fortran_weights_empty_;
alignas(16) char mpi_fortran_argv_null_;
alignas(16) char mpi_fortran_argvs_null_;

int* MPI_F_STATUS_IGNORE = mpi_fortran_status_ignore_;
int* MPI_F_STATUSES_IGNORE = mpi_fortran_statuses_ignore_;
int* MPI_F08_STATUS_IGNORE = mpi_fortran_status_ignore_;
int* MPI_F08_STATUSES_IGNORE = mpi_fortran_statuses_ignore_;
