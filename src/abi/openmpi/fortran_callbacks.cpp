// The Fortran procedures that Open MPI keeps in libmpi: the predefined callbacks, and those behind
// the functions of old `use mpi` modules.

#include "src/abi/fortran/predefined_callbacks.inc"

extern "C" {

double PMPI_Wtime();
double PMPI_Wtick();

[[gnu::visibility("default")]] decltype(fortran_no_conversion) mpi_conversion_fn_null_f
    __attribute__((alias("fortran_no_conversion")));

void fortran_wtime(double* seconds) { *seconds = PMPI_Wtime(); }
PLUMB_FORTRAN_PROCEDURE(fortran_wtime, mpi_wtime_f90, MPI_WTIME_F90)

void fortran_wtick(double* seconds) { *seconds = PMPI_Wtick(); }
PLUMB_FORTRAN_PROCEDURE(fortran_wtick, mpi_wtick_f90, MPI_WTICK_F90)

void fortran_aint_add(const int64_t* base, const int64_t* disp, int64_t* sum) {
  *sum = *base + *disp;
}
PLUMB_FORTRAN_PROCEDURE(fortran_aint_add, mpi_aint_add_f90, MPI_AINT_ADD_F90)

void fortran_aint_diff(const int64_t* addr1, const int64_t* addr2, int64_t* difference) {
  *difference = *addr1 - *addr2;
}
PLUMB_FORTRAN_PROCEDURE(fortran_aint_diff, mpi_aint_diff_f90, MPI_AINT_DIFF_F90)
}
