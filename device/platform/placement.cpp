#include "device/platform/placement.hpp"

#include <algorithm>
#include <map>

namespace plumb {
namespace {

Processors processors_of(const ProcessorShare& share) {
  Processors processors;
  const size_t count = share.allowed.count();
  for (int one = 0; processors.size() < count; ++one)
    if (share.allowed[one]) processors.push_back(one);
  return processors;
}

}  // namespace

ProcessorShare ProcessorShare::of_this_process() {
  ProcessorShare share{.quota = cpu_quota()};
  for (const int one : allowed_processors()) share.allowed.set(one % share.allowed.size());
  return share;
}

// Bindings nest, so it is enough to let the most narrowly bound choose first.
bool cores_are_shared(std::span<const ProcessorShare> shares) {
  std::map<uint64_t, int> ranks_by_group;
  std::multimap<size_t, const ProcessorShare*> by_width;
  for (const ProcessorShare& share : shares) {
    if (share.is_known_shared || ++ranks_by_group[share.quota.group] > share.quota.processors)
      return true;
    by_width.emplace(share.allowed.count(), &share);
  }
  decltype(ProcessorShare::allowed) taken;
  for (const auto& [width, share] : by_width) {
    size_t one = 0;
    while (one < taken.size() && (taken[one] || !share->allowed[one])) ++one;
    if (one == taken.size()) return true;
    taken.set(one);
  }
  return false;
}

std::vector<int> domains_of(std::span<const ProcessorShare> shares) {
  std::vector<int> domains(shares.size());
  const auto is_as_first = [&](const ProcessorShare& one) {
    return one.allowed == shares[0].allowed;
  };
  if (shares.size() <= 2 || std::all_of(shares.begin(), shares.end(), is_as_first)) return domains;
  const Topology topology;
  for (size_t rank = 0; rank < shares.size(); ++rank)
    domains[rank] = topology.domain_of(processors_of(shares[rank]));
  return domains;
}

}  // namespace plumb
