#include "src/mpi/tool/counts.hpp"

#include "src/events/events.hpp"
#include "src/mpi/base/library.hpp"
#include "src/mpi/memory/blocks.hpp"

namespace plumb::mpi {

static_assert(memory_kind == held_memory && static_cast<HeldKind>(Kind::session) == held_session &&
              static_cast<HeldKind>(Kind::request) == held_request);

std::string_view counted_name(size_t kind) { return held_kinds[kind]; }

int64_t live_count(size_t kind) {
  if (kind == memory_kind) return static_cast<int64_t>(memory_blocks().held.size());
  return library().handles.held(static_cast<Kind>(kind));
}

}  // namespace plumb::mpi
