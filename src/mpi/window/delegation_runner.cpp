#include "src/mpi/window/delegation_runner.hpp"

#include <mutex>

#include "device/data/layout_codec.hpp"
#include "device/platform/processor.hpp"
#include "src/mpi/window/target_memory.hpp"

namespace plumb::mpi {

void DelegationRunner::run(int origin, DelegationRange range) {
  DelegationQueue& queue = area_.queue_of(origin);
  for (uint64_t serial = range.first; serial != range.end; ++serial)
    prefetch_for_writing(&queue[serial]);
  for (size_t line = 0; line < std::min<size_t>(range.data_bytes, 16 * line_bytes);
       line += line_bytes)
    prefetch_for_writing(queue.at(range.data_at) + line);
  for (uint64_t serial = range.first; serial != range.end; ++serial) {
    Delegation& delegation = queue[serial];
    uint64_t offered = Delegation::state_of(serial, Delegation::offered);
    if (delegation.target.load(std::memory_order_relaxed) != channel_.rank() ||
        !delegation.state.compare_exchange_strong(offered,
                                                  Delegation::state_of(serial, Delegation::taken)))
      continue;
    const Delegation::Phase outcome =
        run(origin, delegation) ? Delegation::done : Delegation::failed;
    delegation.state.store(Delegation::state_of(serial, outcome), std::memory_order_release);
  }
}

bool DelegationRunner::run(int origin, const Delegation& delegation) {
  DelegationQueue& queue = area_.queue_of(origin);
  const Layout* layout = nullptr;
  try {
    if (delegation.layout_at != 0) layout = &layout_of(origin, queue.at(delegation.layout_at));
  } catch (...) {
    return false;
  }
  const Action action = delegation.action;
  const std::byte* data = queue.at(delegation.data_at);
  // A datatype's short loads would fetch the other processor's lines one at a time.
  if (layout && !action.fetches())
    for (size_t line = 0; line < delegation.bytes; line += line_bytes)
      __builtin_prefetch(data + line);
  std::unique_lock guard(area_[channel_.rank()].guard, std::defer_lock);
  if (action.is_atomic()) guard.lock();
  perform(action, delegation.piece_in(area_.address_of(channel_.rank()), layout),
          Buffer(data, action.operand_bytes(delegation.bytes)),
          Buffer(data, action.fetches() ? delegation.bytes : 0));
  return true;
}

const Layout& DelegationRunner::layout_of(int origin, const std::byte* stored) {
  constexpr size_t most_known = 256;
  DelegationLayout header;
  std::memcpy(&header, stored, sizeof header);
  if (const auto known = layouts_.find({origin, header.number}); known != layouts_.end())
    return *known->second;

  std::span description(stored + sizeof header,
                        std::min(header.bytes, DelegationLayout::longest_short));
  std::vector<std::byte> fetched;
  if (header.bytes > DelegationLayout::longest_short) {
    fetched.resize(header.bytes);
    TargetMemory(channel_, origin, nullptr, {static_cast<int64_t>(header.address)})
        .read(0, fetched);
    description = fetched;
  }
  if (layouts_.size() == most_known) layouts_.clear();
  return *layouts_.emplace(std::pair(origin, header.number), decode_layout(description))
              .first->second;
}

}  // namespace plumb::mpi
