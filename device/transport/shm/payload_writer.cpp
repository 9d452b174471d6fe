#include "device/transport/shm/payload_writer.hpp"

#include <atomic>
#include <bit>

#include "device/core/pool.hpp"
#include "device/platform/clock.hpp"

namespace plumb {

#if defined(__x86_64__)
namespace {

enum CopyMethod : uint32_t { by_string_moves, by_stores, past_cache };
// Only the writer's time is measured, and bypassing makes the reader go to memory.
constexpr std::array<float, 3> handicaps = {1, 1, 1.5F};

// What must be packed goes through a stage that stays in the nearest cache.
void pack_with(void (*move)(std::byte*, const std::byte*, size_t), const Buffer& payload,
               std::span<std::byte> into) {
  if (payload.is_contiguous()) return move(into.data(), payload.data(), into.size());
  alignas(64) std::byte stage[8192];
  for (size_t offset = 0; offset < into.size(); offset += sizeof stage) {
    const size_t bytes = std::min(sizeof stage, into.size() - offset);
    payload.pack(offset, {stage, bytes});
    move(into.data() + offset, stage, bytes);
  }
}

}  // namespace

void PayloadWriter::fill_by_choice(const Buffer& payload, std::span<std::byte> into) {
  // A checker must see the copy, and Valgrind takes a string move a byte at a time.
  static const bool is_checked = memory_is_checked();
  if (is_checked) return payload.pack(0, into);
  auto& by_size = choosers_[payload.is_contiguous() ? 0 : 1];
  auto& chooser =
      by_size[std::min<size_t>(std::bit_width(into.size() / least_bulk), by_size.size()) - 1];
  const auto turn = chooser.choose();
  const int64_t start = turn.is_worth_timing ? now_nanoseconds() : 0;
  if (turn.method == by_string_moves) {
    pack_with(copy_by_string_move, payload, into);
  } else if (turn.method == past_cache) {
    pack_with(copy_past_cache, payload, into);
    settle_copies_past_cache();
  } else if (payload.is_contiguous()) {
    copy_by_stores(into.data(), payload.data(), into.size());
  } else {
    payload.pack(0, into);
  }
  if (!turn.is_worth_timing) return;
  // Or the last stores would not be counted.
  std::atomic_thread_fence(std::memory_order_seq_cst);
  chooser.learn(turn, into.size(), now_nanoseconds() - start, handicaps[turn.method]);
}
#else
void PayloadWriter::fill_by_choice(const Buffer& payload, std::span<std::byte> into) {
  payload.pack(0, into);
}
#endif

}  // namespace plumb
