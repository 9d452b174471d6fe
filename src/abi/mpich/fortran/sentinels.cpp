#include "src/abi/fortran/predefined_callbacks.inc"
#include "src/abi/mpich/fortran/own_fortran.hpp"

#pragma GCC visibility push(default)
extern "C" {

// gfortran aligns a common block to 16 bytes, and the linker warns of a definition with less.
alignas(16) PlumbBuffersBlock mpipriv1_;
alignas(16) PlumbArraysBlock mpipriv2_;
alignas(16) PlumbWordsBlock mpiprivc_;
alignas(16) MPI_Fint mpifcmb5_;
alignas(16) MPI_Fint mpifcmb9_;
alignas(16) MPI_Fint mpifcmba_;

alignas(16) MPI_Fint MPIR_F08_MPI_BOTTOM;
alignas(16) MPI_Fint MPIR_F08_MPI_IN_PLACE;
MPI_Fint __mpi_f08_link_constants_MOD_mpi_buffer_automatic;
#define PLUMB_DEFINE(Type, name) Type PLUMB_GNU_SENTINEL(name), PLUMB_INTEL_SENTINEL(name);
PLUMB_F08_SENTINELS(PLUMB_DEFINE)
#undef PLUMB_DEFINE

// A profiler with Fortran entry points of its own calls mpirinitf_, and then reads these.
void mpirinitf_() {}
int MPIR_F_NeedInit = 0;
void* MPIR_F_MPI_BOTTOM = &mpipriv1_.bottom;
void* MPIR_F_MPI_IN_PLACE = &mpipriv1_.in_place;
void* MPIR_F_MPI_BUFFER_AUTOMATIC = &mpifcmba_;
void* MPIR_F_MPI_UNWEIGHTED = &mpifcmb5_;
void* MPIR_F_MPI_WEIGHTS_EMPTY = &mpifcmb9_;
void* MPI_F_ERRCODES_IGNORE = &mpipriv2_.errcodes_ignore;
void* MPI_F_ARGV_NULL = &mpiprivc_.argv_null;
void* MPI_F_ARGVS_NULL = &mpiprivc_.argvs_null;

#define PLUMB_F08_CALLBACKS(kind)                                                     \
  PLUMB_MODULE_NAMES(fortran_copy_address, mpi_f08_callbacks, mpi_##kind##_dup_fn)    \
  PLUMB_MODULE_NAMES(fortran_null_copy, mpi_f08_callbacks, mpi_##kind##_null_copy_fn) \
  PLUMB_MODULE_NAMES(fortran_null_delete, mpi_f08_callbacks, mpi_##kind##_null_delete_fn)
PLUMB_F08_CALLBACKS(comm)
PLUMB_F08_CALLBACKS(type)
PLUMB_F08_CALLBACKS(win)
PLUMB_MODULE_NAMES(fortran_no_conversion, mpi_f08_callbacks, mpi_conversion_fn_null)
PLUMB_MODULE_NAMES(fortran_no_conversion, mpi_f08_callbacks, mpi_conversion_fn_null_c)
}
#pragma GCC visibility pop

void* plumb::fortran::buffer_of(void* buffer) {
  if (buffer == &mpipriv1_.bottom || buffer == &MPIR_F08_MPI_BOTTOM) return MPI_BOTTOM;
  if (buffer == &mpifcmba_ || buffer == &PLUMB_GNU_SENTINEL(buffer_automatic))
    return MPI_BUFFER_AUTOMATIC;
  return is_in_place(buffer) ? MPI_IN_PLACE : buffer;
}

namespace {

[[gnu::constructor]] void tell_c_of_ignored_statuses() {
  MPI_F_STATUS_IGNORE = mpipriv1_.status_ignore;
  MPI_F_STATUSES_IGNORE = mpipriv2_.statuses_ignore;
}

}  // namespace
