#pragma once

#include <mpi.h>

#include "src/abi/fortran/names.hpp"

// Exports plumb_mpi_x under each name that MPICH gives MPI_X and PMPI_X. It goes in the file that
// defines the function.
#define PLUMB_FORTRAN_NAMES(lower, UPPER, Mixed)       \
  PLUMB_FORTRAN_SPELLINGS(plumb_##lower, lower, UPPER) \
  PLUMB_FORTRAN_SPELLINGS(plumb_##lower, p##lower, P##UPPER)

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
}
#pragma GCC visibility pop

namespace plumb::fortran {

inline constexpr const MPI_Fint* errcodes_ignore = &mpipriv2_.errcodes_ignore;
inline constexpr const char* argv_null = &mpiprivc_.argv_null;
inline constexpr const char* argvs_null = &mpiprivc_.argvs_null;

inline bool is_in_place(const void* buffer) { return buffer == &mpipriv1_.in_place; }

inline bool is_ignored_status(const void* status) {
  return status == mpipriv1_.status_ignore || status == mpipriv2_.statuses_ignore;
}

inline void* buffer_of(void* buffer) {
  if (buffer == &mpipriv1_.bottom) return MPI_BOTTOM;
  if (buffer == &mpifcmba_) return MPI_BUFFER_AUTOMATIC;
  return is_in_place(buffer) ? MPI_IN_PLACE : buffer;
}

inline int* weights_of(MPI_Fint* weights) {
  if (weights == &mpifcmb5_) return MPI_UNWEIGHTED;
  return weights == &mpifcmb9_ ? MPI_WEIGHTS_EMPTY : weights;
}

}  // namespace plumb::fortran
