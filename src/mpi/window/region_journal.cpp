#include "src/mpi/window/region_journal.hpp"

namespace plumb::mpi {

void RegionJournal::Change::apply_to(Regions& regions) const {
  if (bytes == 0)
    regions.detach(base);
  else
    regions.attach(base, bytes);
}

void RegionJournal::make_room() {
  if (changes_.size() < changes_.capacity()) return;
  std::vector<Change> remaining;
  remaining.reserve(2 * regions_.starts().size() + 16);
  for (const auto& [end, start] : regions_.starts())
    remaining.push_back({displace(nullptr, static_cast<int64_t>(start)), end - start});
  changes_ = std::move(remaining);
  ++edition_;
}

void RegionJournal::attach(const void* base, size_t bytes) {
  regions_.attach(base, bytes);
  if (bytes != 0) changes_.push_back({base, bytes});
}

void RegionJournal::detach(const void* base) {
  if (regions_.detach(base) != 0) changes_.push_back({base, 0});
}

}  // namespace plumb::mpi
