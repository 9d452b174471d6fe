// The Fortran procedures that Open MPI keeps in libmpi: the predefined callbacks, and those behind
// the functions of old `use mpi` modules.

#include <mpi.h>

// mpi.h has macros of the upper-case names, so only the assembler may see those.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names being declared.
#define PLUMB_FORTRAN_PROCEDURE(target, lower, UPPER)                       \
  OMPI_DECLSPEC decltype(target) lower __attribute__((alias(#target)));     \
  OMPI_DECLSPEC decltype(target) lower##_ __attribute__((alias(#target)));  \
  OMPI_DECLSPEC decltype(target) lower##__ __attribute__((alias(#target))); \
  OMPI_DECLSPEC decltype(target) upper_##lower __asm__(#UPPER) __attribute__((alias(#target)));
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

void fortran_null_copy(MPI_Fint*, MPI_Fint*, void*, void*, void*, MPI_Fint* flag,
                       MPI_Fint* ierror) {
  *flag = 0;
  *ierror = MPI_SUCCESS;
}
PLUMB_FORTRAN_PROCEDURE(fortran_null_copy, mpi_null_copy_fn, MPI_NULL_COPY_FN)
PLUMB_FORTRAN_PROCEDURE(fortran_null_copy, mpi_comm_null_copy_fn, MPI_COMM_NULL_COPY_FN)
PLUMB_FORTRAN_PROCEDURE(fortran_null_copy, mpi_type_null_copy_fn, MPI_TYPE_NULL_COPY_FN)
PLUMB_FORTRAN_PROCEDURE(fortran_null_copy, mpi_win_null_copy_fn, MPI_WIN_NULL_COPY_FN)

void fortran_null_delete(MPI_Fint*, MPI_Fint*, void*, void*, MPI_Fint* ierror) {
  *ierror = MPI_SUCCESS;
}
PLUMB_FORTRAN_PROCEDURE(fortran_null_delete, mpi_null_delete_fn, MPI_NULL_DELETE_FN)
PLUMB_FORTRAN_PROCEDURE(fortran_null_delete, mpi_comm_null_delete_fn, MPI_COMM_NULL_DELETE_FN)
PLUMB_FORTRAN_PROCEDURE(fortran_null_delete, mpi_type_null_delete_fn, MPI_TYPE_NULL_DELETE_FN)
PLUMB_FORTRAN_PROCEDURE(fortran_null_delete, mpi_win_null_delete_fn, MPI_WIN_NULL_DELETE_FN)

void fortran_copy_integer(MPI_Fint*, MPI_Fint*, void*, const MPI_Fint* value, MPI_Fint* copy,
                          MPI_Fint* flag, MPI_Fint* ierror) {
  *copy = *value;
  *flag = 1;
  *ierror = MPI_SUCCESS;
}
PLUMB_FORTRAN_PROCEDURE(fortran_copy_integer, mpi_dup_fn, MPI_DUP_FN)

void fortran_copy_address(MPI_Fint*, MPI_Fint*, void*, const MPI_Aint* value, MPI_Aint* copy,
                          MPI_Fint* flag, MPI_Fint* ierror) {
  *copy = *value;
  *flag = 1;
  *ierror = MPI_SUCCESS;
}
PLUMB_FORTRAN_PROCEDURE(fortran_copy_address, mpi_comm_dup_fn, MPI_COMM_DUP_FN)
PLUMB_FORTRAN_PROCEDURE(fortran_copy_address, mpi_type_dup_fn, MPI_TYPE_DUP_FN)
PLUMB_FORTRAN_PROCEDURE(fortran_copy_address, mpi_win_dup_fn, MPI_WIN_DUP_FN)

// Only its address matters: MPI_REGISTER_DATAREP takes it for "no conversion".
void fortran_no_conversion(void*, MPI_Fint*, MPI_Fint*, void*, MPI_Offset*, MPI_Aint*,
                           MPI_Fint* ierror) {
  *ierror = MPI_ERR_CONVERSION;
}
PLUMB_FORTRAN_PROCEDURE(fortran_no_conversion, mpi_conversion_fn_null, MPI_CONVERSION_FN_NULL)
OMPI_DECLSPEC decltype(fortran_no_conversion) mpi_conversion_fn_null_f
    __attribute__((alias("fortran_no_conversion")));

void fortran_wtime(double* seconds) { *seconds = PMPI_Wtime(); }
PLUMB_FORTRAN_PROCEDURE(fortran_wtime, mpi_wtime_f90, MPI_WTIME_F90)

void fortran_wtick(double* seconds) { *seconds = PMPI_Wtick(); }
PLUMB_FORTRAN_PROCEDURE(fortran_wtick, mpi_wtick_f90, MPI_WTICK_F90)

void fortran_aint_add(const MPI_Aint* base, const MPI_Aint* disp, MPI_Aint* sum) {
  *sum = *base + *disp;
}
PLUMB_FORTRAN_PROCEDURE(fortran_aint_add, mpi_aint_add_f90, MPI_AINT_ADD_F90)

void fortran_aint_diff(const MPI_Aint* addr1, const MPI_Aint* addr2, MPI_Aint* difference) {
  *difference = *addr1 - *addr2;
}
PLUMB_FORTRAN_PROCEDURE(fortran_aint_diff, mpi_aint_diff_f90, MPI_AINT_DIFF_F90)
}
