#include "src/mpi/window/regions.hpp"

#include <algorithm>

#include "src/mpi/base/error.hpp"

namespace plumb::mpi {
namespace {

auto first_ending_after(const std::vector<Regions::Region>& list, __int128_t address) {
  return std::partition_point(list.begin(), list.end(),
                              [&](const Regions::Region& region) { return region.end <= address; });
}

}  // namespace

void Regions::attach(const void* base, size_t bytes) {
  if (bytes == 0) return empty_.push_back(base);
  const auto start = reinterpret_cast<uintptr_t>(base);
  if (start > INT64_MAX - bytes)
    raise(MPI_ERR_RMA_ATTACH, "{} bytes at {} pass the end of the address space", bytes, base);
  const auto next = first_ending_after(list_, start);
  if (next != list_.end() && next->start < start + bytes)
    raise(MPI_ERR_RMA_ATTACH, "{} bytes at {} overlap the {} bytes already attached at {:#x}",
          bytes, base, next->end - next->start, next->start);
  list_.insert(next, {start, start + bytes});
}

void Regions::detach(const void* base) {
  if (const auto found = std::find(empty_.begin(), empty_.end(), base); found != empty_.end()) {
    empty_.erase(found);
    return;
  }
  const auto start = reinterpret_cast<uintptr_t>(base);
  const auto found = first_ending_after(list_, start);
  if (found == list_.end() || found->start != start)
    raise(MPI_ERR_BASE, "base is {}, where no attached memory starts", base);
  list_.erase(found);
}

bool Regions::cover(Place::Span span) const {
  for (auto region = first_ending_after(list_, span.low);
       region != list_.end() && region->start <= span.low; ++region) {
    if (span.high <= region->end) return true;
    span.low = region->end;
  }
  return false;
}

bool Regions::cover(const Place& place) const {
  const Place::Span span = place.span();
  if (cover(span)) return true;
  if (!place.layout || span.low < 0 || span.high > INT64_MAX) return false;

  struct Check final : RunVisitor {
    Check(const Regions& attached, int64_t start) : regions(attached), offset(start) {}
    void visit(int64_t displacement, size_t bytes) override {
      const __int128_t low = __int128_t{offset} + displacement;
      covered = covered && regions.cover(Place::Span{low, low + bytes});
    }
    const Regions& regions;
    int64_t offset;
    bool covered = true;
  } check(*this, place.offset);
  for (size_t done = 0; check.covered && done < place.bytes; done += piece_bytes)
    place.layout->walk(done, std::min(piece_bytes, place.bytes - done), check);
  return check.covered;
}

}  // namespace plumb::mpi
