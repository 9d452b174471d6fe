#pragma once

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name being declared.
#define PLUMB_FORTRAN_ALIAS(target, name) \
  [[gnu::visibility("default"), gnu::weak, gnu::alias(#target)]] decltype(target) name;
// NOLINTEND(bugprone-macro-parentheses)

#define PLUMB_FORTRAN_SPELLINGS(target, lower, UPPER, Mixed) \
  PLUMB_FORTRAN_ALIAS(target, lower)                         \
  PLUMB_FORTRAN_ALIAS(target, lower##_)                      \
  PLUMB_FORTRAN_ALIAS(target, lower##__)                     \
  PLUMB_FORTRAN_ALIAS(target, UPPER)                         \
  PLUMB_FORTRAN_ALIAS(target, Mixed##_f)                     \
  PLUMB_FORTRAN_ALIAS(target, Mixed##_f08)

// Exports plumb_mpi_x under each name that a Fortran compiler may give MPI_X and PMPI_X, and as the
// ompi_x_f that the mpi_f08 module's library calls. It goes in the file that defines the function.
#define PLUMB_FORTRAN_NAMES(lower, UPPER, Mixed)                       \
  PLUMB_FORTRAN_SPELLINGS(plumb_##lower, lower, UPPER, Mixed)          \
  PLUMB_FORTRAN_SPELLINGS(plumb_##lower, p##lower, P##UPPER, P##Mixed) \
  PLUMB_FORTRAN_ALIAS(plumb_##lower, o##lower##_f)
