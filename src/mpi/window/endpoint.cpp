#include "src/mpi/window/endpoint.hpp"

#include "src/mpi/comm/agreement.hpp"
#include "src/mpi/runtime/runtime.hpp"
#include "src/mpi/window/message_path.hpp"
#include "src/mpi/window/node_path.hpp"

namespace plumb::mpi {
namespace {

bool is_on_one_node(const Comm& comm) {
  const Directory& directory = device().directory();
  const uint64_t own = directory.node_of(directory.self());
  for (int rank = 0; rank < comm.size(); ++rank)
    if (directory.node_of(comm.peers()[rank]) != own) return false;
  return true;
}

// Collective.
bool holds_everywhere(Comm& comm, bool holds) {
  int64_t fails[] = {holds ? 0 : 1};
  take_greatest(comm, fails);
  return fails[0] == 0;
}

// The node path may then rely on the kernel for parts that it cannot map.
bool reaches_private_memory(const Comm& comm) {
  return comm.size() == 1 || device().services().cross_process_copy;
}

// Collective. All ranks take the same turns, since a node holds one job and these facts are the
// job's.
bool suits_node_path(Comm& comm, const Exposure& exposure) {
  if (!is_on_one_node(comm)) return false;
  if (exposure.is_shared()) return true;
  if (device().settings().flag("PLUMB_WINDOW_MESSAGES")) return false;
  if (exposure.is_allocated() || reaches_private_memory(comm)) return true;
  return !exposure.is_dynamic() &&
         holds_everywhere(comm, exposure.bytes == 0 ||
                                    find_in_heap(comm, comm.rank(), exposure.base, exposure.bytes));
}

}  // namespace

Endpoint::Endpoint(Ref<Comm> comm, const Exposure& exposure, Arrangement wanted)
    : comm_(std::move(comm)),
      size_(comm_->size()),
      exposure_(exposure),
      parts_(*comm_, {exposure.bytes, exposure.unit}) {
  if (suits_node_path(*comm_, exposure_)) {
    share_area(wanted);
    if (area_ && !exposure_.is_allocated() && !reaches_private_memory(*comm_) &&
        !all_parts_are_mapped())
      area_.reset();
  } else if (exposure_.is_shared()) {
    raise(MPI_ERR_RMA_SHARED,
          "the communicator's ranks cannot all share memory; split it with MPI_COMM_TYPE_SHARED");
  }
  all_or_none(comm_->geometry(), [&] {
    if (area_) {
      if (exposure_.is_allocated()) exposure_.base = reported_base(comm_->rank());
      path_ = std::make_unique<NodePath>(*comm_, *area_, exposure_.is_dynamic());
    } else {
      if (exposure_.is_allocated()) allocate_privately(wanted.alignment);
      path_ = std::make_unique<MessagePath>(*comm_, exposure_);
    }
  });
  epochs_.emplace(*comm_, *path_, exposure_.is_shared());
}

std::byte* Endpoint::reported_base(int rank) const {
  const bool has_no_place = exposure_.is_shared() && !is_contiguous_ && parts_[rank].bytes == 0;
  return has_no_place ? nullptr : mapped_base(rank);
}

void Endpoint::share_area(Arrangement wanted) {
  int64_t agreed[] = {wanted.contiguous ? 1 : 0, wanted.alignment};
  if (exposure_.is_allocated()) take_greatest(*comm_, agreed);
  is_contiguous_ = agreed[0] != 0;
  try {
    area_.emplace(*comm_, exposure_, parts_, Arrangement{is_contiguous_, agreed[1]});
  } catch (const Failure&) {
    // Messages do without it, as when a process has run out of file descriptors.
    if (exposure_.is_shared()) throw;
  }
}

// Collective.
bool Endpoint::all_parts_are_mapped() {
  bool mapped = true;
  for (int rank = 0; rank < size_; ++rank)
    mapped = mapped && (parts_[rank].bytes == 0 || mapped_base(rank));
  return holds_everywhere(*comm_, mapped);
}

void Endpoint::allocate_privately(size_t alignment) {
  check_memory_exists(exposure_.bytes);
  if (posix_memalign(&exposure_.base, alignment, std::max<size_t>(exposure_.bytes, 1)) != 0)
    raise(MPI_ERR_NO_MEM, "cannot allocate {} bytes aligned to {}", exposure_.bytes, alignment);
  memory_.reset(exposure_.base);
}

}  // namespace plumb::mpi
