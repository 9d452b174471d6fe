#include "device/transport/shm/filler.hpp"

#include <atomic>
#include <bit>

#include "device/platform/futex.hpp"

namespace plumb {

#if defined(__x86_64__)
namespace {

// Only the writer's time is measured, and bypassing makes the reader go to memory.
constexpr float bypass_margin = 1.4F;

void pack_past_cache(const Buffer& payload, std::span<std::byte> into) {
  if (payload.is_contiguous()) {
    copy_past_cache(into.data(), payload.data(), into.size());
  } else {
    alignas(64) std::byte stage[2048];
    for (size_t offset = 0; offset < into.size(); offset += sizeof stage) {
      const size_t bytes = std::min(sizeof stage, into.size() - offset);
      payload.pack(offset, {stage, bytes});
      copy_past_cache(into.data() + offset, stage, bytes);
    }
  }
  settle_copies_past_cache();
}

}  // namespace

void Filler::fill_by_choice(const Buffer& payload, std::span<std::byte> into) {
  auto& by_size = choosers_[payload.is_contiguous() ? 0 : 1];
  Chooser& chooser =
      by_size[std::min<size_t>(std::bit_width(into.size() / least_bypassing), by_size.size()) - 1];
  const Chooser::Turn turn = chooser.choose(bypass_margin);
  const int64_t start = turn.is_worth_timing ? now_nanoseconds() : 0;
  if (turn.takes_other)
    pack_past_cache(payload, into);
  else
    payload.pack(0, into);
  if (!turn.is_worth_timing) return;
  // Or the last stores would not be counted.
  std::atomic_thread_fence(std::memory_order_seq_cst);
  chooser.learn(turn, into.size(), now_nanoseconds() - start);
}
#else
void Filler::fill_by_choice(const Buffer& payload, std::span<std::byte> into) {
  payload.pack(0, into);
}
#endif

}  // namespace plumb
