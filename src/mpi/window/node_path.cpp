#include "src/mpi/window/node_path.hpp"

#include <algorithm>
#include <mutex>

#include "device/platform/clock.hpp"
#include "src/mpi/window/target_memory.hpp"

namespace plumb::mpi {

namespace {

// Below this the kernel's copy never repays its system call.
constexpr size_t least_timed_bytes = 32 << 10;
// Up to this, copies for an absent target are worth gathering into one system call.
constexpr size_t most_batched_bytes = 8 << 10;

}  // namespace

NodePath::NodePath(Comm& comm, const NodeArea& area, bool dynamic)
    : comm_(comm),
      channel_(comm.geometry()),
      area_(area),
      notices_(channel_, area),
      delegations_(channel_, area, notices_, activities_),
      locks_(channel_, area, notices_),
      dynamic_(dynamic) {}

Ref<Activity> NodePath::start(const Access& access) {
  if (dynamic_ && !is_attached(access.target, access.place))
    reject_unattached(access.target, access.place.offset);
  if (const std::optional<Buffer> memory = find_mapped(access))
    access_directly(access, *memory);
  else
    access_privately(access);
  return nullptr;
}

std::optional<Buffer> NodePath::find_mapped(const Access& access) const {
  const Place& place = access.place;
  if (const std::byte* base = area_.mapped_base(access.target)) return place.in(base);
  if (access.target == comm_.rank()) return place.in(area_.address_of(access.target));
  if (!dynamic_) return std::nullopt;
  const Place::Span span = place.span();
  const auto low = static_cast<int64_t>(span.low);
  const std::byte* first =
      find_in_heap(comm_, access.target, displace(nullptr, low), span.high - span.low);
  if (!first) return std::nullopt;
  return place.in(displace(first, -low));
}

// Even one element is accumulated under the guard: a processor's atomic instruction costs as much,
// and would not exclude an accumulate of many elements.
void NodePath::access_directly(const Access& access, const Buffer& memory) {
  // A delegation whose datatype spans private memory as well may still be due here.
  if (dynamic_) delegations_.settle(access.target);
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

void NodePath::access_privately(const Access& access) {
  const Action action = access.action;
  const bool is_one_run = !action.is_atomic() && !access.place.layout;
  if (delegations_.is_absent(access.target) &&
      !(is_one_run && access.place.bytes <= most_batched_bytes))
    return finish_by_kernel(access, 0);
  if (is_one_run && access.place.bytes >= least_timed_bytes &&
      (action.fetches() ? access.result : access.operand).is_contiguous())
    return copy_the_faster_way(access);
  finish_by_kernel(access, delegations_.offer(access));
  // Programs read what an atomic has fetched without flushing, since shared memory lets them.
  if (action.is_atomic() && action.fetches()) delegations_.settle(access.target);
}

// Delegations make two copies at once and the kernel makes one. Which is sooner depends on the
// processor, and on whether the target has copies of its own to make.
void NodePath::copy_the_faster_way(const Access& access) {
  const size_t bytes = access.place.bytes;
  auto& by_size = choosers_[access.action.fetches() ? 1 : 0];
  const size_t size_class = (std::bit_width(bytes / least_timed_bytes) - 1) / 2;
  auto& chooser = by_size[std::min(size_class, by_size.size() - 1)];
  const auto turn = chooser.choose();
  if (turn.is_worth_timing) delegations_.settle(access.target);
  const int64_t began = turn.is_worth_timing ? now_nanoseconds() : 0;
  finish_by_kernel(access, turn.method == 1 ? 0 : delegations_.offer(access));
  if (!turn.is_worth_timing) return;
  delegations_.settle(access.target);
  if (!delegations_.is_absent(access.target)) chooser.learn(turn, bytes, now_nanoseconds() - began);
}

void NodePath::finish_by_kernel(const Access& access, size_t done) {
  const size_t left = access.place.bytes - done;
  if (left == 0) return;
  delegations_.settle(access.target);
  access_by_kernel(channel_, area_,
                   {access.action, access.target, access.place, access.operand_piece(done, left),
                    access.result_piece(done, left)},
                   done);
}

void NodePath::finish_gets(int target) {
  if (delegations_.has_results_pending()) delegations_.settle(target);
}

void NodePath::flush(int target) {
  delegations_.settle(target);
  sync();
}

void NodePath::flush_local(int target) {
  finish_gets(target);
  keep_moving();
}

// A round of progress costs more than an access, so only every so many calls pay for one.
void NodePath::keep_moving() {
  if (++calls_ % 16 == 0) channel_.progress().advance_politely();
}

void NodePath::unlock(int target, LockKind kind) {
  delegations_.settle(target);
  locks_.unlock(target, kind);
  keep_moving();
}

void NodePath::unlock_all() {
  delegations_.settle(every_target);
  locks_.unlock_first(comm_.size());
  keep_moving();
}

bool NodePath::is_attached(int target, const Place& place) {
  if (target == comm_.rank()) return journal_.regions().cover(place);
  RankState& state = area_[target];
  KnownRegions& known = known_[target];
  if (known.detachments == state.detachments.load(std::memory_order_acquire) &&
      known.regions.cover(place))
    return true;
  catch_up(known, target);
  return known.regions.cover(place);
}

void NodePath::catch_up(KnownRegions& known, int target) {
  RankState& state = area_[target];
  std::unique_lock guard(state.guard);
  const uint64_t edition = state.region_edition;
  const uint64_t detachments = state.detachments.load(std::memory_order_relaxed);
  const uint64_t first = known.edition == edition ? known.changes : 0;
  std::vector<RegionJournal::Change> changes(state.region_count - first);
  TargetMemory(channel_, target, nullptr, {static_cast<int64_t>(state.regions)})
      .read(first * sizeof changes[0], std::as_writable_bytes(std::span(changes)));
  guard.unlock();

  // If memory runs out on the way, no half-changed copy is left to be trusted.
  Regions regions = std::exchange(known, {}).regions;
  if (first == 0) regions = {};
  for (const RegionJournal::Change& change : changes) change.apply_to(regions);
  known = {std::move(regions), detachments, edition, first + changes.size()};
}

void NodePath::publish_regions() {
  RankState& own = area_[comm_.rank()];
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
  RankState& own = area_[comm_.rank()];
  const std::lock_guard guard(own.guard);
  journal_.make_room();
  publish_regions();
  journal_.detach(base);
  publish_regions();
  ++own.detachments;
}

}  // namespace plumb::mpi
