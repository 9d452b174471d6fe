#include "device/transport/shm/filler.hpp"

#if defined(__x86_64__)
#include <emmintrin.h>
#endif

#include <bit>

#include "device/platform/futex.hpp"

namespace plumb {

#if defined(__x86_64__)
namespace {

// Only the writer's time is measured, and bypassing makes the reader go to memory.
constexpr float bypass_margin = 1.4F;

void copy_past_cache(const std::byte* from, std::byte* into, size_t bytes) {
  const size_t whole_lines = bytes / 64 * 64;
  for (size_t offset = 0; offset < whole_lines; offset += 64) {
    const auto* source = reinterpret_cast<const __m128i*>(from + offset);
    auto* line = reinterpret_cast<__m128i*>(into + offset);
#pragma GCC unroll 4
    for (int part = 0; part < 4; ++part)
      _mm_stream_si128(line + part, _mm_loadu_si128(source + part));
  }
  if (bytes != whole_lines)
    std::memcpy(into + whole_lines, from + whole_lines, bytes - whole_lines);
}

void pack_past_cache(const Buffer& payload, std::span<std::byte> into) {
  if (payload.is_contiguous()) {
    copy_past_cache(payload.data(), into.data(), into.size());
  } else {
    alignas(64) std::byte stage[2048];
    for (size_t offset = 0; offset < into.size(); offset += sizeof stage) {
      const size_t bytes = std::min(sizeof stage, into.size() - offset);
      payload.pack(offset, {stage, bytes});
      copy_past_cache(stage, into.data() + offset, bytes);
    }
  }
  // Unlike all others on x86, these stores could pass the one that publishes them.
  _mm_sfence();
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
  _mm_mfence();  // or the last stores would not be counted
  chooser.learn(turn, into.size(), now_nanoseconds() - start);
}
#else
void Filler::fill_by_choice(const Buffer& payload, std::span<std::byte> into) {
  payload.pack(0, into);
}
#endif

}  // namespace plumb
