#include "device/data/bulk_copy.hpp"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "device/platform/processor.hpp"

namespace plumb {

#if defined(__x86_64__)
namespace {

constexpr size_t line_bytes = 64;
// Lines in memory or in another core's cache come too slowly for the processor's own prefetching.
constexpr size_t fetched_ahead = 1024;

void stream_lines(std::byte* to, const std::byte* from, size_t bytes) {
  for (size_t offset = 0; offset < bytes; offset += sizeof(__m128i))
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + offset),
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + offset)));
}

template <bool past_cache>
[[gnu::target("avx2")]] void copy_lines_avx2(std::byte* to, const std::byte* from, size_t bytes) {
  for (size_t offset = 0; offset < bytes; offset += line_bytes) {
    if (offset + fetched_ahead < bytes) __builtin_prefetch(from + offset + fetched_ahead);
    const auto* source = reinterpret_cast<const __m256i*>(from + offset);
    auto* line = reinterpret_cast<__m256i*>(to + offset);
    const __m256i low = _mm256_loadu_si256(source);
    const __m256i high = _mm256_loadu_si256(source + 1);
    if constexpr (past_cache) {
      _mm256_stream_si256(line, low);
      _mm256_stream_si256(line + 1, high);
    } else {
      _mm256_store_si256(line, low);
      _mm256_store_si256(line + 1, high);
    }
  }
}

// Gives `copy_lines` the whole lines of the destination, and copies the ends itself.
void copy_by_lines(std::byte* to, const std::byte* from, size_t bytes,
                   void (*copy_lines)(std::byte*, const std::byte*, size_t)) {
  const size_t head = std::min(bytes, (0 - reinterpret_cast<uintptr_t>(to)) % line_bytes);
  const size_t end = bytes - (bytes - head) % line_bytes;
  if (head != 0) std::memcpy(to, from, head);
  copy_lines(to + head, from + head, end - head);
  if (end != bytes) std::memcpy(to + end, from + end, bytes - end);
}

}  // namespace

void copy_past_cache(std::byte* to, const std::byte* from, size_t bytes) {
  copy_by_lines(to, from, bytes,
                __builtin_cpu_supports("avx2") ? copy_lines_avx2<true> : stream_lines);
}

void copy_by_stores(std::byte* to, const std::byte* from, size_t bytes) {
  if (!__builtin_cpu_supports("avx2")) return static_cast<void>(std::memcpy(to, from, bytes));
  copy_by_lines(to, from, bytes, copy_lines_avx2<false>);
}

void settle_copies_past_cache() { _mm_sfence(); }

void bulk_copy(std::byte* to, const std::byte* from, size_t bytes, bool skips_cache) {
  if (string_moves_are_quick() || !__builtin_cpu_supports("avx2")) {
    std::memcpy(to, from, bytes);
  } else if (skips_cache) {
    copy_past_cache(to, from, bytes);
    settle_copies_past_cache();
  } else {
    copy_by_stores(to, from, bytes);
  }
}
#else
void bulk_copy(std::byte* to, const std::byte* from, size_t bytes, bool) {
  std::memcpy(to, from, bytes);
}
#endif

}  // namespace plumb
