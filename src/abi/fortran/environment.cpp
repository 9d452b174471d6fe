// Procedures whose Fortran arguments differ from C's, or that only Fortran has.

#include "src/abi/fortran/arguments.hpp"

namespace plumb::fortran {
extern "C" {

void plumb_mpi_init(MPI_Fint* ierror) { finish(ierror, PMPI_Init(nullptr, nullptr)); }
PLUMB_FORTRAN_NAMES(mpi_init, MPI_INIT, MPI_Init)

void plumb_mpi_init_thread(const MPI_Fint* required, MPI_Fint* provided, MPI_Fint* ierror) {
  finish(ierror, PMPI_Init_thread(nullptr, nullptr, *required, provided));
}
PLUMB_FORTRAN_NAMES(mpi_init_thread, MPI_INIT_THREAD, MPI_Init_thread)

double plumb_mpi_wtime() { return PMPI_Wtime(); }
PLUMB_FORTRAN_NAMES(mpi_wtime, MPI_WTIME, MPI_Wtime)

double plumb_mpi_wtick() { return PMPI_Wtick(); }
PLUMB_FORTRAN_NAMES(mpi_wtick, MPI_WTICK, MPI_Wtick)

void plumb_mpi_pcontrol(const MPI_Fint* level) { PMPI_Pcontrol(*level); }
PLUMB_FORTRAN_NAMES(mpi_pcontrol, MPI_PCONTROL, MPI_Pcontrol)

MPI_Aint plumb_mpi_aint_add(const MPI_Aint* base, const MPI_Aint* disp) { return *base + *disp; }
PLUMB_FORTRAN_NAMES(mpi_aint_add, MPI_AINT_ADD, MPI_Aint_add)

MPI_Aint plumb_mpi_aint_diff(const MPI_Aint* addr1, const MPI_Aint* addr2) {
  return *addr1 - *addr2;
}
PLUMB_FORTRAN_NAMES(mpi_aint_diff, MPI_AINT_DIFF, MPI_Aint_diff)

// The call itself is what stops the caller's compiler from keeping `buf` in a register.
void plumb_mpi_f_sync_reg(void* /*buf*/) {}
PLUMB_FORTRAN_NAMES(mpi_f_sync_reg, MPI_F_SYNC_REG, MPI_F_sync_reg)

// Outside mpi_f08, which calls the C function, the first argument is unused.
void plumb_mpi_buffer_detach(void* /*buffer_addr*/, MPI_Fint* size, MPI_Fint* ierror) {
  void* address = nullptr;
  finish(ierror, PMPI_Buffer_detach(&address, size));
}
PLUMB_FORTRAN_NAMES(mpi_buffer_detach, MPI_BUFFER_DETACH, MPI_Buffer_detach)
}
}  // namespace plumb::fortran
