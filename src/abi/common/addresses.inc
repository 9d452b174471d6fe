// MPI_Aint_add and MPI_Aint_diff, for the ABIs in which they are functions.

#include <cstdint>

#pragma GCC visibility push(default)
extern "C" {

uint64_t PMPI_Aint_add(uint64_t base, uint64_t disp) { return base + disp; }
[[gnu::weak, gnu::alias("PMPI_Aint_add")]] uint64_t MPI_Aint_add(uint64_t base, uint64_t disp);

uint64_t PMPI_Aint_diff(uint64_t addr1, uint64_t addr2) { return addr1 - addr2; }
[[gnu::weak, gnu::alias("PMPI_Aint_diff")]] uint64_t MPI_Aint_diff(uint64_t addr1, uint64_t addr2);
}
#pragma GCC visibility pop
