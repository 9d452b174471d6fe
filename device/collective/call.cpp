#include "device/collective/call.hpp"

#include "device/core/text.hpp"

namespace plumb {
namespace {

constexpr std::string_view collective_names[collective_kinds] = {
    "barrier",
    "bcast",
    "reduce",
    "allreduce",
    "reduce_scatter",
    "reduce_scatter_block",
    "scan",
    "exscan",
    "gather",
    "gatherv",
    "scatter",
    "scatterv",
    "allgather",
    "allgatherv",
    "alltoall",
    "alltoallv",
    "alltoallw",
    "neighbor_allgather",
    "neighbor_allgatherv",
    "neighbor_alltoall",
    "neighbor_alltoallv",
    "neighbor_alltoallw",
};

}  // namespace

std::string_view name_of(Collective collective) {
  return collective_names[static_cast<size_t>(collective)];
}

std::optional<Collective> collective_named(std::string_view name) {
  const std::string word = lower_case(name);
  for (size_t index = 0; index < collective_kinds; ++index)
    if (collective_names[index] == word) return static_cast<Collective>(index);
  return std::nullopt;
}

size_t Blocks::largest(int ranks) const {
  size_t most = each_;
  for (int rank = 0; list_ && rank < ranks; ++rank) most = std::max(most, list_[rank].bytes());
  return most;
}

Buffer Blocks::listed_range(int first, int end) const {
  if (first == end) return {};
  size_t total = 0;
  for (int rank = first; rank < end; ++rank) total += list_[rank].bytes();
  return list_[first].slice(0, total);
}

}  // namespace plumb
