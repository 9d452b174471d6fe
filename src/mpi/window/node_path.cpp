#include "src/mpi/window/node_path.hpp"

#include <algorithm>
#include <mutex>

#include "src/mpi/window/target_memory.hpp"

namespace plumb::mpi {

NodePath::NodePath(Comm& comm, const NodeArea& area, bool dynamic)
    : comm_(comm),
      channel_(comm.geometry()),
      area_(area),
      errands_(channel_, area),
      locks_(channel_, area, errands_),
      dynamic_(dynamic) {}

Ref<Activity> NodePath::start(const Access& access) {
  if (dynamic_ && !is_attached(access.target, access.place))
    reject_unattached(access.target, access.place.offset);
  if (area_.holds_memory() || access.target == comm_.rank()) {
    access_directly(access);
  } else if (!errands_.offer(access)) {
    access.action.is_atomic() ? accumulate_across(access) : copy_across(access);
  }
  return nullptr;
}

// Even one element is accumulated under the guard: a processor's atomic instruction costs as much,
// and would not exclude an accumulate of many elements.
void NodePath::access_directly(const Access& access) {
  const Buffer memory = access.place.in(area_.base_of(access.target));
  if (!access.action.is_atomic()) {
    perform(access.action, memory, access.operand, access.result);
    return;
  }
  SpinLock& lock = area_[access.target].guard;
  if (memory.bytes() <= piece_bytes) {
    const std::lock_guard guard(lock);
    perform(access.action, memory, access.operand, access.result);
    return;
  }
  for (size_t done = 0; done < memory.bytes(); done += piece_bytes) {
    const size_t bytes = std::min(piece_bytes, memory.bytes() - done);
    const std::lock_guard guard(lock);
    perform(access.action, memory.slice(done, bytes), access.operand_piece(done, bytes),
            access.result_piece(done, bytes));
  }
}

void NodePath::copy_across(const Access& access) {
  const TargetMemory memory(channel_, access.target, area_.base_of(access.target), access.place);
  const bool getting = access.action.fetches();
  const Buffer& own = getting ? access.result : access.operand;
  const bool staging = !own.is_contiguous();
  const size_t most = staging ? piece_bytes : size_t{1} << 30;
  const Scratch staged =
      staging ? Scratch(channel_.pool(), std::min(most, own.bytes())) : Scratch();
  for (size_t done = 0; done < own.bytes(); done += most) {
    const std::span piece(staging ? staged.data() : own.data() + done,
                          std::min(most, own.bytes() - done));
    if (getting) {
      memory.read(done, piece);
      if (staging) own.unpack(done, piece);
    } else {
      if (staging) own.pack(done, piece);
      memory.write(done, piece);
    }
  }
}

void NodePath::accumulate_across(const Access& access) {
  Berth& berth = area_[access.target];
  const TargetMemory memory(channel_, access.target, area_.base_of(access.target), access.place);
  const bool overwrites = !access.action.fetches() && access.action.op == Operator::replace;
  const Scratch staged(channel_.pool(), std::min(piece_bytes, access.place.bytes));
  for (size_t done = 0; done < access.place.bytes; done += piece_bytes) {
    const size_t bytes = std::min(piece_bytes, access.place.bytes - done);
    const std::lock_guard guard(berth.guard);
    if (!overwrites) memory.read(done, {staged.data(), bytes});
    if (perform(access.action, Buffer(staged.data(), bytes), access.operand_piece(done, bytes),
                access.result_piece(done, bytes)))
      memory.write(done, {staged.data(), bytes});
  }
}

// A round of progress costs more than an access, so only every so many calls pay for one.
void NodePath::keep_moving() {
  if (++calls_ % 16 == 0) channel_.progress().advance_politely();
}

void NodePath::unlock(int target, LockKind kind) {
  locks_.unlock(target, kind);
  keep_moving();
}

void NodePath::unlock_all() {
  locks_.unlock_first(comm_.size());
  keep_moving();
}

bool NodePath::is_attached(int target, const Place& place) {
  if (target == comm_.rank()) return journal_.regions().cover(place);
  Berth& berth = area_[target];
  KnownRegions& known = known_[target];
  if (known.detachments == berth.detachments.load(std::memory_order_acquire) &&
      known.regions.cover(place))
    return true;
  catch_up(known, target);
  return known.regions.cover(place);
}

void NodePath::catch_up(KnownRegions& known, int target) {
  Berth& berth = area_[target];
  std::unique_lock guard(berth.guard);
  const uint64_t edition = berth.region_edition;
  const uint64_t detachments = berth.detachments.load(std::memory_order_relaxed);
  const uint64_t first = known.edition == edition ? known.changes : 0;
  std::vector<RegionJournal::Change> changes(berth.region_count - first);
  TargetMemory(channel_, target, nullptr, {static_cast<int64_t>(berth.regions)})
      .read(first * sizeof changes[0], std::as_writable_bytes(std::span(changes)));
  guard.unlock();

  // If memory runs out on the way, no half-changed copy is left to be trusted.
  Regions regions = std::exchange(known, {}).regions;
  if (first == 0) regions = {};
  for (const RegionJournal::Change& change : changes) change.apply_to(regions);
  known = {std::move(regions), detachments, edition, first + changes.size()};
}

void NodePath::publish_regions() {
  Berth& own = area_[comm_.rank()];
  own.regions = reinterpret_cast<uintptr_t>(journal_.changes().data());
  own.region_count = journal_.changes().size();
  own.region_edition = journal_.edition();
}

void NodePath::attach(const void* base, size_t bytes) {
  const std::lock_guard guard(area_[comm_.rank()].guard);
  journal_.make_room();
  publish_regions();
  journal_.attach(base, bytes);
  publish_regions();
}

void NodePath::detach(const void* base) {
  Berth& own = area_[comm_.rank()];
  const std::lock_guard guard(own.guard);
  journal_.make_room();
  publish_regions();
  journal_.detach(base);
  publish_regions();
  ++own.detachments;
}

}  // namespace plumb::mpi
