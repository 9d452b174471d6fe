#include "src/mpi/window/regions.hpp"

#include <algorithm>

#include "src/mpi/base/error.hpp"

namespace plumb::mpi {

void Regions::attach(const void* base, size_t bytes) {
  if (bytes == 0) {
    empty_.insert(base);
    return;
  }
  const auto start = reinterpret_cast<uintptr_t>(base);
  if (start > INT64_MAX - bytes)
    raise(MPI_ERR_RMA_ATTACH, "{} bytes at {} pass the end of the address space", bytes, base);
  const auto next = starts_.upper_bound(start);
  if (next != starts_.end() && next->second < start + bytes)
    raise(MPI_ERR_RMA_ATTACH, "{} bytes at {} overlap the {} bytes already attached at {:#x}",
          bytes, base, next->first - next->second, next->second);
  starts_.emplace_hint(next, start + bytes, start);
}

size_t Regions::detach(const void* base) {
  if (empty_.extract(base)) return 0;
  const auto start = reinterpret_cast<uintptr_t>(base);
  const auto found = starts_.upper_bound(start);
  if (found == starts_.end() || found->second != start)
    raise(MPI_ERR_BASE, "base is {}, where no attached memory starts", base);
  return starts_.extract(found).key() - start;
}

bool Regions::cover(Place::Span span) const {
  if (span.low < 0 || span.low > INT64_MAX) return false;
  for (auto region = starts_.upper_bound(static_cast<uint64_t>(span.low));
       region != starts_.end() && region->second <= span.low; ++region) {
    if (span.high <= region->first) return true;
    span.low = region->first;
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
