#include "device/collective/table/metadata.hpp"

#include "device/core/error.hpp"

namespace plumb {
namespace {

bool is_ruled_out(const Algorithm& algorithm, const Conditions& conditions) {
  return conditions.reproducible && !algorithm.reproducible &&
         (algorithm.serves.bits() & reductions.bits()) != 0;
}

}  // namespace

std::vector<std::string_view> describe_needs(uint32_t needs) {
  constexpr std::string_view by_bit[] = {
      "a power-of-two size",    "one node",         "several shared nodes",
      "several shared domains", "ranks in order",   "cross-process copy",
      "a commutative op",       "separate buffers", "a node area",
  };
  std::vector<std::string_view> names;
  for (size_t bit = 0; bit < std::size(by_bit); ++bit)
    if (needs >> bit & 1) names.push_back(by_bit[bit]);
  return names;
}

std::string Choice::name() const {
  return radix ? fmt::format("{}:{}", algorithm->name, radix) : std::string(algorithm->name);
}

uint32_t needs_met(const Shape& shape, const Conditions& conditions) {
  uint32_t met = 0;
  if (std::has_single_bit(static_cast<unsigned>(shape.ranks))) met |= need::power_of_two;
  if (shape.nodes == 1) met |= need::one_node;
  if (shape.groups() > 1 && shape.groups() < shape.ranks)
    met |= shape.nodes > 1 ? need::shared_nodes : need::shared_domains;
  if (shape.in_order) met |= need::ranks_in_order;
  if (conditions.cross_process_copy) met |= need::cross_process_copy;
  if (shape.nodes != 1) return met;
  if (conditions.cross_process_copy && conditions.quick_kernel_copy) met |= need::quick_kernel_copy;
  if (conditions.node_areas) met |= need::node_area;
  if (conditions.wide_lanes) met |= need::wide_lanes;
  met |= conditions.shared_cores ? need::shared_cores : need::own_cores;
  return met;
}

bool fits(const Algorithm& algorithm, uint32_t met, const Conditions& conditions) {
  return (algorithm.needs & ~(met | need::of_the_call)) == 0 &&
         !is_ruled_out(algorithm, conditions);
}

std::string obstacle(const Algorithm& algorithm, const Shape& shape, const Conditions& conditions,
                     const Call& call) {
  uint32_t met = needs_met(shape, conditions);
  if (!call.in_place) met |= need::separate_buffers;
  if (!call.reduction || call.reduction->commutative) met |= need::commutative_op;
  if (const uint32_t unmet = algorithm.needs & ~met)
    return fmt::format("needs {}", describe_needs(unmet).front());
  if (is_ruled_out(algorithm, conditions)) return "is not reproducible";
  if (!algorithm.bytes.has(call.bytes))
    return fmt::format("serves only {} to {} bytes", algorithm.bytes.least, algorithm.bytes.most);
  return {};
}

}  // namespace plumb
