#include "src/abi/fortran/predefined_callbacks.inc"
#include "src/abi/mpich/fortran/own_fortran.hpp"

// gfortran aligns a common block to 16 bytes, and the linker warns of a definition with less.
alignas(16) PlumbBuffersBlock mpipriv1_;
alignas(16) PlumbArraysBlock mpipriv2_;
alignas(16) PlumbWordsBlock mpiprivc_;
alignas(16) MPI_Fint mpifcmb5_;
alignas(16) MPI_Fint mpifcmb9_;
alignas(16) MPI_Fint mpifcmba_;

namespace {

[[gnu::constructor]] void tell_c_of_ignored_statuses() {
  MPI_F_STATUS_IGNORE = mpipriv1_.status_ignore;
  MPI_F_STATUSES_IGNORE = mpipriv2_.statuses_ignore;
}

}  // namespace
