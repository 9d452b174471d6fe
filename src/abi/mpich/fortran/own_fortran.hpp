#pragma once

#include <mpi.h>

#include "f08_names.hpp"
#include "src/abi/fortran/names.hpp"

// Exports plumb_mpi_x under each name that MPICH gives MPI_X and PMPI_X. It goes in the file that
// defines the function.
#define PLUMB_FORTRAN_NAMES(lower, UPPER, Mixed)       \
  PLUMB_FORTRAN_SPELLINGS(plumb_##lower, lower, UPPER) \
  PLUMB_FORTRAN_SPELLINGS(plumb_##lower, p##lower, P##UPPER) PLUMB_F08_NAMES_##lower

// The same for a procedure of mpi_f08 alone.
#define PLUMB_F08_NAMES(target, stem)     \
  PLUMB_FORTRAN_ALIAS(target, mpi_##stem) \
  PLUMB_FORTRAN_ALIAS(target, pmpir_##stem)
#define PLUMB_F08_NAMES_mpi_f_sync_reg PLUMB_F08_NAMES(plumb_mpi_f_sync_reg, f_sync_reg_f08ts_)

// Exports `target` as a member of a module, as gfortran and Intel's compilers name one.
#define PLUMB_MODULE_NAMES(target, module, name)      \
  PLUMB_MODULE_ALIAS(target, __##module##_MOD_##name) \
  PLUMB_MODULE_ALIAS(target, module##_mp_##name##_)
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name being declared.
#define PLUMB_MODULE_ALIAS(target, name) \
  extern decltype(target) name __attribute__((visibility("default"), alias(#target)));
// NOLINTEND(bugprone-macro-parentheses)

// The special arguments of mpi_f08 that are variables of a module.
#define PLUMB_F08_SENTINELS(SENTINEL) \
  SENTINEL(char, argv_null)           \
  SENTINEL(char, argvs_null)          \
  SENTINEL(MPI_Fint, errcodes_ignore) \
  SENTINEL(MPI_Fint, unweighted)      \
  SENTINEL(MPI_Fint, weights_empty)
#define PLUMB_GNU_SENTINEL(name) __mpi_f08_link_constants_MOD_mpi_##name
#define PLUMB_INTEL_SENTINEL(name) mpi_f08_link_constants_mp_mpi_##name##_
#define PLUMB_IS_F08_SENTINEL(address, name) \
  ((address) == &PLUMB_GNU_SENTINEL(name) || (address) == &PLUMB_INTEL_SENTINEL(name))

// The common blocks whose members' addresses stand for MPI_BOTTOM and the like. A Fortran program's
// own definitions take the place of the library's.
#pragma GCC visibility push(default)
extern "C" {

struct PlumbBuffersBlock {
  MPI_Fint bottom;
  MPI_Fint in_place;
  MPI_Fint status_ignore[MPI_F_STATUS_SIZE];
};
struct PlumbArraysBlock {
  MPI_Fint statuses_ignore[MPI_F_STATUS_SIZE];
  MPI_Fint errcodes_ignore;
};
struct PlumbWordsBlock {
  char argvs_null;
  char argv_null;
};

extern PlumbBuffersBlock mpipriv1_;
extern PlumbArraysBlock mpipriv2_;
extern PlumbWordsBlock mpiprivc_;
extern MPI_Fint mpifcmb5_;  // MPI_UNWEIGHTED
extern MPI_Fint mpifcmb9_;  // MPI_WEIGHTS_EMPTY
extern MPI_Fint mpifcmba_;  // MPI_BUFFER_AUTOMATIC

extern MPI_Fint MPIR_F08_MPI_BOTTOM;
extern MPI_Fint MPIR_F08_MPI_IN_PLACE;
extern MPI_Fint __mpi_f08_link_constants_MOD_mpi_buffer_automatic;
#define PLUMB_DECLARE(Type, name) extern Type PLUMB_GNU_SENTINEL(name), PLUMB_INTEL_SENTINEL(name);
PLUMB_F08_SENTINELS(PLUMB_DECLARE)
#undef PLUMB_DECLARE
}
#pragma GCC visibility pop

namespace plumb::fortran {

// Fortran's number for each predefined key is one more than C's.
inline int c_keyval(MPI_Fint keyval) {
  return keyval > MPI_TAG_UB && keyval <= MPI_WIN_MODEL + 1 && keyval % 2 == 0 ? keyval - 1
                                                                               : keyval;
}

inline bool is_errcodes_ignore(const void* codes) {
  return codes == &mpipriv2_.errcodes_ignore || PLUMB_IS_F08_SENTINEL(codes, errcodes_ignore);
}

inline bool is_argv_null(const void* words) {
  return words == &mpiprivc_.argv_null || PLUMB_IS_F08_SENTINEL(words, argv_null);
}

inline bool is_argvs_null(const void* words) {
  return words == &mpiprivc_.argvs_null || PLUMB_IS_F08_SENTINEL(words, argvs_null);
}

inline bool is_in_place(const void* buffer) {
  return buffer == &mpipriv1_.in_place || buffer == &MPIR_F08_MPI_IN_PLACE;
}

inline bool is_ignored_status(const void* status) {
  return status == mpipriv1_.status_ignore || status == mpipriv2_.statuses_ignore ||
         status == MPI_F08_STATUS_IGNORE || status == MPI_F08_STATUSES_IGNORE;
}

// Not inline, since hundreds of entry points have it.
void* buffer_of(void* buffer);

inline int* weights_of(MPI_Fint* weights) {
  if (weights == &mpifcmb5_ || PLUMB_IS_F08_SENTINEL(weights, unweighted)) return MPI_UNWEIGHTED;
  const bool is_empty = weights == &mpifcmb9_ || PLUMB_IS_F08_SENTINEL(weights, weights_empty);
  return is_empty ? MPI_WEIGHTS_EMPTY : weights;
}

}  // namespace plumb::fortran
