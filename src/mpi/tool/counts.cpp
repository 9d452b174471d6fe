#include "src/mpi/tool/counts.hpp"

#include "src/mpi/base/library.hpp"
#include "src/mpi/memory/blocks.hpp"

namespace plumb::mpi {

std::string_view counted_name(size_t kind) {
  return kind == memory_kind ? "memory block" : name_of(static_cast<Kind>(kind));
}

int64_t live_count(size_t kind) {
  if (kind == memory_kind) return static_cast<int64_t>(memory_blocks().held.size());
  return library().handles.held(static_cast<Kind>(kind));
}

}  // namespace plumb::mpi
