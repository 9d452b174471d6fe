#include "src/mpi/window/node_area.hpp"

#include <sched.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "device/collective/share_memory.hpp"
#include "device/platform/processor.hpp"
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
  AreaPlan plan{sizeof(Berth) * comm.size()};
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

NodeArea::NodeArea(Comm& comm, const Exposure& exposure, const Parts& parts,
                   Arrangement arrangement)
    : holds_memory_(exposure.is_allocated()) {
  const AreaPlan plan =
      holds_memory_ ? plan_area(comm, parts, arrangement) : AreaPlan{sizeof(Berth) * comm.size()};
  check_memory_exists(plan.bytes);

  all_or_none(comm.geometry(), [&] {
    Operation operation(comm.geometry(), Operation::blocking);
    mapping_ = share_memory(Team(operation), "plumb-window", plan.bytes);
    // Rank 0 has failed, and says why.
    if (!mapping_.data()) return;
    Berth& own = (*this)[comm.rank()];
    own.base = holds_memory_ ? plan.own_offset : reinterpret_cast<uintptr_t>(exposure.base);
    if (plan.slack != 0)
      own.base += (0 - reinterpret_cast<uintptr_t>(base_of(comm.rank()))) % plan.slack;
  });
}

}  // namespace plumb::mpi
