#pragma once

#include "device/collective/table/registry.hpp"

namespace plumb {

// A range of sizes of a call, in one of three measures.
struct Sizes {
  enum Measure : uint8_t {
    whole,
    // Divided by the ranks.
    each,
    // Times the other ranks.
    taken_in,
  };
  constexpr Sizes(size_t least = 0, size_t most = SIZE_MAX, Measure measure = whole)
      : least(least), most(most), measure(measure) {}
  constexpr Sizes(Interval<size_t> bytes) : Sizes(bytes.least, bytes.most) {}

  // As a range of `Call::bytes`, among so many ranks.
  Interval<size_t> among(int ranks) const {
    if (measure == whole) [[likely]]
      return {least, most};
    if (measure == each) return {least * ranks, most == SIZE_MAX ? most : most * ranks};
    return {0, ranks <= 2 ? most : static_cast<uint32_t>(most) / static_cast<uint32_t>(ranks - 1)};
  }

  size_t least;
  size_t most;
  Measure measure;
};

// "Use this algorithm for such calls on such shapes." The first rule that covers a call, and whose
// algorithm can serve it, decides.
struct Rule {
  enum Origin : uint8_t { built_in, tuning, setting, hint };

  CollectiveSet collectives;
  const Algorithm* algorithm;
  Sizes bytes;
  Interval<int> ranks;
  Interval<int> nodes;
  // 0 for the algorithm's own.
  int radix = 0;
  Origin origin = built_in;
  // Beyond the algorithm's own.
  uint32_t needs = 0;

  // `met` is from `needs_met`.
  bool covers(const Shape& shape, uint32_t met = 0) const {
    return ranks.has(shape.ranks) && nodes.has(shape.nodes) && (needs & ~met) == 0;
  }
  bool decides(const Call& call, int size) const {
    return bytes.among(size).has(call.bytes) && algorithm->can_serve(call);
  }
  Choice choice() const { return {algorithm, radix ? radix : algorithm->radix}; }
};

std::span<const Rule> built_in_rules();

// The first of `rules` that decides the call, or null. Tables make this quicker.
const Rule* deciding_rule(std::span<const Rule> rules, const Shape& shape,
                          const Conditions& conditions, const Call& call);
// The choice for ranks that have no table: part of a view, or a view that is no geometry.
Choice choose_without_table(int ranks, const Conditions& conditions, const Call& call);

// "NAME" or "NAME:RADIX", in any letter case. Throws Fault::setting, with the valid names.
Choice parse_choice(Collective collective, std::string_view text);
// Appends the rules of an override such as "flat@..4K,knomial:8@4K..1M,ring". Throws Fault::setting
// with a message that starts with `name`.
void parse_override(Collective collective, std::string_view name, std::string_view text,
                    Rule::Origin origin, std::vector<Rule>& rules);

}  // namespace plumb
