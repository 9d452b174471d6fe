#include "src/audit/strict/footprint.hpp"

#include <valgrind/memcheck.h>

#include <algorithm>
#include <bit>

#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
// From AddressSanitizer's runtime, and null in a process without it.
#pragma GCC visibility push(default)
extern "C" [[gnu::weak]] void* __asan_region_is_poisoned(void* start, size_t bytes);
extern "C" [[gnu::weak]] void __asan_loadN(uintptr_t address, size_t bytes);
extern "C" [[gnu::weak]] void __asan_storeN(uintptr_t address, size_t bytes);
#pragma GCC visibility pop
#endif

namespace plumb::audit {

Footprint::Footprint(std::span<const Buffer> buffers) {
  struct Collector final : RunVisitor {
    explicit Collector(std::vector<Run>& into) : runs(into) {}
    void visit(int64_t displacement, size_t bytes) override {
      if (bytes != 0) runs.push_back({base + displacement, base + displacement + bytes});
    }
    std::vector<Run>& runs;
    uintptr_t base = 0;
  } collector(runs_);
  for (const Buffer& buffer : buffers) {
    collector.base = reinterpret_cast<uintptr_t>(buffer.data());
    buffer.walk(collector);
  }
  if (runs_.size() < 2) return;
  if (!std::ranges::is_sorted(runs_, {}, &Run::start)) std::ranges::sort(runs_, {}, &Run::start);
  size_t last = 0;
  for (const Run run : std::span(runs_).subspan(1)) {
    has_repeats_ |= run.start < runs_[last].end;
    if (run.start <= runs_[last].end)
      runs_[last].end = std::max(runs_[last].end, run.end);
    else
      runs_[++last] = run;
  }
  runs_.resize(last + 1);
}

bool Footprint::meets(const Footprint& other) const {
  if (other.runs_.size() < runs_.size()) return other.meets(*this);
  return std::ranges::any_of(runs_, [&](const Run& run) {
    const auto next = std::ranges::upper_bound(other.runs_, run.start, {}, &Run::end);
    return next != other.runs_.end() && next->start < run.end;
  });
}

uint64_t Footprint::checksum() const {
  uint64_t sum = 0;
  for (const Run& run : runs_)
    sum = checksum_of({reinterpret_cast<const std::byte*>(run.start), run.end - run.start}, sum);
  return sum;
}

// Fletcher's two sums, in eight lanes, which goes as fast as the cache. Each word's
// high bits are folded down first, or two changes of sign would cancel.
uint64_t checksum_of(std::span<const std::byte> bytes, uint64_t seed) {
  using Pair = uint64_t __attribute__((vector_size(16)));
  constexpr size_t pairs = 4;
  constexpr size_t line = pairs * sizeof(Pair);
  Pair sums[pairs] = {};
  Pair sums_of_sums[pairs] = {};
  const std::byte* next = bytes.data();
  const std::byte* const end = next + bytes.size() / line * line;
  for (; next != end; next += line) {
#pragma GCC unroll 4
    for (size_t lane = 0; lane < pairs; ++lane) {
      Pair words;
      std::memcpy(&words, next + lane * sizeof words, sizeof words);
      sums[lane] += words ^ words >> 29;
      sums_of_sums[lane] += sums[lane];
    }
  }
  const auto mix = [&](uint64_t word) { seed = std::rotl((seed ^ word) * 0x9e3779b97f4a7c15, 29); };
  if (bytes.size() >= line) {
#pragma GCC unroll 4
    for (size_t lane = 0; lane < pairs; ++lane)
      for (const Pair sum : {sums[lane], sums_of_sums[lane]}) mix(sum[0]), mix(sum[1]);
  }
  for (size_t at = end - bytes.data(); at < bytes.size(); at += sizeof(uint64_t)) {
    uint64_t word = 0;
    std::memcpy(&word, &bytes[at], std::min(sizeof word, bytes.size() - at));
    mix(word);
  }
  VALGRIND_MAKE_MEM_DEFINED(&seed, sizeof seed);
  return seed;
}

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
bool sanitizer_misses_plumb() { return false; }
void show_to_sanitizer(const Footprint& /*footprint*/, bool /*is_written*/) {}
#else
bool sanitizer_misses_plumb() { return &__asan_loadN != nullptr; }

void show_to_sanitizer(const Footprint& footprint, bool is_written) {
  if (!sanitizer_misses_plumb()) return;
  for (const Footprint::Run& run : footprint.runs())
    // Only from that byte on does it tell what kind of fault this is.
    if (const auto bad = reinterpret_cast<uintptr_t>(
            __asan_region_is_poisoned(reinterpret_cast<void*>(run.start), run.end - run.start)))
      (is_written ? __asan_storeN : __asan_loadN)(bad, run.end - bad);
}
#endif

}  // namespace plumb::audit
