#include "src/mpi/window/node_area.hpp"

#include <sched.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "device/collective/share_memory.hpp"
#include "device/platform/processor.hpp"
#include "device/transport/shm/node_heaps.hpp"
#include "src/mpi/comm/agreement.hpp"
#include "src/mpi/runtime/runtime.hpp"

namespace plumb::mpi {
namespace {

struct AreaPlan {
  __int128_t bytes = 0;
  uint64_t own_offset = 0;
  // A mapping is aligned only to a page, so for more each rank gets room to move its start.
  uint64_t slack = 0;
};

AreaPlan plan_area(const Comm& comm, const Parts& parts, Arrangement arrangement) {
  const int64_t page = sysconf(_SC_PAGESIZE);
  AreaPlan plan{sizeof(RankState) * comm.size()};
  if (!arrangement.contiguous && arrangement.alignment > page) plan.slack = arrangement.alignment;
  for (int rank = 0; rank < comm.size(); ++rank) {
    if (rank == 0 || !arrangement.contiguous) plan.bytes = (plan.bytes + page - 1) / page * page;
    if (rank == comm.rank()) plan.own_offset = plan.bytes;
    plan.bytes += __int128_t{parts[rank].bytes} + plan.slack;
  }
  return plan;
}

}  // namespace

void SpinLock::lock_contended() {
  for (int spins = 0; held_.load(std::memory_order_relaxed) != 0 ||
                      held_.exchange(1, std::memory_order_acquire) != 0;) {
    if (spins < 200) {
      ++spins;
      relax_processor();
    } else {
      sched_yield();
    }
  }
}

void check_memory_exists(__int128_t bytes) {
  struct sysinfo machine {};
  if (sysinfo(&machine) != 0) return;
  const uint64_t existing = (uint64_t{machine.totalram} + machine.totalswap) * machine.mem_unit;
  if (bytes > existing)
    raise(MPI_ERR_NO_MEM, "the window needs {} bytes, but this node has only {}", bytes, existing);
}

std::byte* find_in_heap(const Comm& comm, int rank, const void* address, size_t bytes) {
  const NodeHeaps* heaps = device().heaps();
  return heaps ? heaps->find(comm.peers()[rank], {reinterpret_cast<uintptr_t>(address), bytes})
               : nullptr;
}

NodeArea::NodeArea(Comm& comm, const Exposure& exposure, const Parts& parts,
                   Arrangement arrangement) {
  const bool holds_memory = exposure.is_allocated();
  const AreaPlan plan = holds_memory
                            ? plan_area(comm, parts, arrangement)
                            : AreaPlan{(sizeof(RankState) + sizeof(DelegationQueue)) * comm.size()};
  check_memory_exists(plan.bytes);

  all_or_none(comm.geometry(), [&] {
    Operation operation(comm.geometry(), Operation::blocking);
    mapping_ = share_memory(Team(operation), "plumb-window", plan.bytes);
    // Rank 0 has failed, and says why.
    if (!mapping_.data()) return;
    mapped_.resize(comm.size());
    RankState& own = (*this)[comm.rank()];
    own.base = holds_memory ? plan.own_offset : reinterpret_cast<uintptr_t>(exposure.base);
    if (plan.slack != 0)
      own.base += (0 - reinterpret_cast<uintptr_t>(mapping_.data() + own.base)) % plan.slack;
  });
  if (!holds_memory) queues_ = reinterpret_cast<DelegationQueue*>(&(*this)[comm.size()]);
  if (!exposure.is_dynamic()) find_parts(comm, exposure, parts);
}

void NodeArea::find_parts(const Comm& comm, const Exposure& exposure, const Parts& parts) {
  for (int rank = 0; rank < comm.size(); ++rank) {
    if (exposure.is_allocated())
      mapped_[rank] = mapping_.data() + (*this)[rank].base;
    else if (rank == comm.rank())
      mapped_[rank] = address_of(rank);
    else
      mapped_[rank] = find_in_heap(comm, rank, address_of(rank), parts[rank].bytes);
  }
}

}  // namespace plumb::mpi
