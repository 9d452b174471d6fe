#pragma once

#include <cstddef>
#include <cstdint>
#include <map>

// This folder is MPI_Alloc_mem, whose blocks the node's other ranks can mostly map.
namespace plumb::mpi {

class Info;

// Memory from MPI_Alloc_mem.
struct MemoryBlock {
  size_t bytes = 0;
  uint32_t site = 0;  // the audit's own
};

// The blocks that the application holds. Finalize frees none of them: programs go on reading their
// results from such memory afterwards.
struct MemoryBlocks {
  std::map<void*, MemoryBlock> held;
};

MemoryBlocks& memory_blocks();

// The hint mpi_minimum_memory_alignment, or a cache line if that is more. `info` may be null.
// Raises unless the hint is a power of two.
size_t memory_alignment(const Info* info);

}  // namespace plumb::mpi
