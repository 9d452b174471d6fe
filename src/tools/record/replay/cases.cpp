#include "src/tools/record/replay/cases.hpp"

#include "device/collective/table/algorithm_table.hpp"
#include "device/core/error.hpp"

namespace plumb::record {
namespace {

// Reductions are cut into segments, and pipelines move sixteenths, even when calls are scaled down.
constexpr std::pair<std::string_view, std::string_view> small_segments{"PLUMB_SEGMENT_BYTES", "2K"};
// Each case has a new geometry, which would never earn an area.
constexpr std::pair<std::string_view, std::string_view> areas_at_once{"PLUMB_AREA_AFTER", "0"};

Shape scaled_down(const Shape& shape, int most_ranks, bool one_node) {
  if (shape.ranks <= most_ranks && !one_node) return shape;
  const int ranks = std::min(shape.ranks, most_ranks);
  const int per_node = std::min(shape.most_per_node, std::max(ranks / 4, 2));
  const int nodes = one_node || shape.nodes == 1 ? 1 : (ranks + per_node - 1) / per_node;
  const int domains = one_node ? 1 : std::min(shape.domains, (ranks + 1) / 2);
  return {ranks, nodes, ranks / nodes, (ranks + nodes - 1) / nodes, domains, shape.in_order};
}

// The group of each rank, for groups of `least` to `most` ranks of which the first are fullest.
std::vector<int> dealt_out(const Shape& shape, int groups, int least, int most) {
  std::vector<std::pair<int, int>> seats;
  for (int group = 0, spare = shape.ranks - groups * least; group < groups; ++group) {
    const int extra = std::min(spare, most - least);
    spare -= extra;
    for (int seat = 0; seat < least + extra; ++seat)
      seats.emplace_back(shape.in_order ? 0 : seat, group);
  }
  std::sort(seats.begin(), seats.end());
  std::vector<int> group_of(seats.size());
  for (size_t rank = 0; rank < seats.size(); ++rank) group_of[rank] = seats[rank].second;
  return group_of;
}

Trial trial_of(const RecordedCall& call, int ranks, uint64_t most_bytes, uint64_t seed) {
  const uint64_t most_block =
      std::max<uint64_t>(most_bytes / (vector_collectives.has(call.collective) ? 1 : ranks), 1);
  Trial trial{.collective = call.collective,
              .element_bytes = reductions.has(call.collective)
                                   ? std::min(call.element_bytes, most_block)
                                   : uint64_t{1},
              .root = call.root % ranks,
              .in_place = call.in_place,
              .arithmetic = call.commutative ? Arithmetic::commutative : Arithmetic::ordered,
              .seed = static_cast<uint32_t>(seed)};
  trial.elements = call.block_bytes / trial.element_bytes;
  // Calls that are scaled down keep a variety of remainders.
  if (const uint64_t most = most_block / trial.element_bytes; trial.elements > most)
    trial.elements = most - trial.elements % std::min<uint64_t>(most, 13);
  return trial;
}

std::vector<const Algorithm*> eligible_for(const Scenario& scenario) {
  Ledger ledger;
  const Directory directory(scenario.job(), 0);
  const auto members = make_ref<ConnectionTable>(ledger, RankMap(scenario.shape.ranks, 0));
  const Conditions conditions{
      {.cross_process_copy = scenario.mode.on_processes, .node_areas = scenario.mode.on_processes}};
  return make_ref<AlgorithmTable>(ledger, Shape::of(*members, directory), conditions,
                                  std::span<const Rule>())
      ->eligible(scenario.outline());
}

}  // namespace

void Limits::declare(tool::Flags& flags) {
  flags.add("--max-bytes", bytes, 64, 1 << 30, "Replay a call with larger buffers scaled down");
  flags.add("--max-ranks", ranks, 2, 4096, "The same for a communicator with more ranks");
  flags.add("--max-processes", processes, 2, 256, "The same in the modes that start processes");
  flags.add("--timeout", seconds, 0.1, 1e9, "Seconds after which a case counts as hung");
}

std::string Limits::as_flags() const {
  const Limits usual;
  std::string flags;
  if (bytes != usual.bytes) flags += fmt::format(" --max-bytes {}", bytes);
  if (ranks != usual.ranks) flags += fmt::format(" --max-ranks {}", ranks);
  if (processes != usual.processes) flags += fmt::format(" --max-processes {}", processes);
  if (seconds != usual.seconds) flags += fmt::format(" --timeout {}", seconds);
  return flags;
}

const std::vector<Mode>& modes() {
  // name, on processes, forces algorithms, settings, network
  static const std::vector<Mode> all = {
      {"algorithms", false, true},
      {"short-leases", false, false, {{"PLUMB_LEASE", "1"}}},
      {"late-destroy", false, false, {{"PLUMB_DESTROY_DELAY", "7"}}},
      {"tiny-limits",
       false,
       false,
       {{"PLUMB_EAGER_LIMIT", "16"}, {"PLUMB_CREDIT_BYTES", "1K"}, small_segments},
       {.max_payload = 512, .packets_in_flight = 1, .direct_reads = false}},
      {"adverse-order", false, false, {}, {.jitter = 100000}},
      {"processes", true, true, {areas_at_once}},
      {"tiny-rings",
       true,
       false,
       {{"PLUMB_RING_BYTES", "1K"}, {"PLUMB_EAGER_LIMIT", "64"}, small_segments, areas_at_once}},
      {"no-copy", true, false, {{"PLUMB_CROSS_PROCESS_COPY", "0"}, {"PLUMB_EAGER_LIMIT", "256"}}},
  };
  return all;
}

const Algorithm* Case::forced() const {
  return algorithm == as_chosen ? nullptr : registry()[algorithm];
}

Scenario::Scenario(const Item& item, uint16_t mode_number, const Limits& limits)
    : item(item), mode(modes()[mode_number]), seed((item.id ^ item.id >> 32) + mode_number) {
  const Members& members = members_of(item.entry);
  const auto* life = std::get_if<LifeCycle>(&item.entry);
  const Shape& widest =
      life && life->parent.ranks > members.shape.ranks ? life->parent : members.shape;
  shape = scaled_down(widest, static_cast<int>(mode.on_processes ? limits.processes : limits.ranks),
                      mode.on_processes);
  const auto in_proportion = [&](int64_t part) {
    return static_cast<int>(part == 0 ? 0
                                      : std::max<int64_t>(part * shape.ranks / widest.ranks, 1));
  };
  ranks = in_proportion(members.shape.ranks);
  first_group = in_proportion(members.first_group);
  if (!life) trial = trial_of(std::get<RecordedCall>(item.entry), ranks, limits.bytes, seed);
  reduction = trial.reduction();
}

Ref<const Job> Scenario::job() const {
  std::vector<int> domains;
  if (shape.nodes == 1)
    domains = dealt_out(shape, shape.domains, shape.ranks / shape.domains,
                        shape.ranks / shape.domains + 1);
  return make_ref<Job>(1, dealt_out(shape, shape.nodes, shape.least_per_node, shape.most_per_node),
                       std::move(domains));
}

Call Scenario::outline() const {
  Call call{.collective = trial.collective, .in_place = trial.in_place, .reduction = &reduction};
  if (unsized_collectives.has(trial.collective)) return call;
  for (int rank = 0; rank < (vector_collectives.has(trial.collective) ? 1 : ranks); ++rank)
    call.bytes += trial.bytes(rank, rank);
  return call;
}

uint64_t Scenario::cost() const {
  // In bytes that the reference makes up. Each rank also has its start and its end.
  const uint64_t overhead = 4000 * shape.ranks;
  if (std::holds_alternative<LifeCycle>(item.entry)) return 3 * overhead;
  const Collective collective = trial.collective;
  const bool rooted = rooted_collectives.has(collective);
  return overhead + trial.elements * trial.element_bytes * ranks * (rooted ? 2 : ranks + 1);
}

std::vector<Case> cases_of(const std::vector<Item>& items, const Limits& limits, bool thorough) {
  std::vector<Case> cases;
  for (uint32_t item = 0; item < items.size(); ++item) {
    const auto* call = std::get_if<RecordedCall>(&items[item].entry);
    for (size_t index = 0; index < modes().size(); ++index) {
      const auto mode = static_cast<uint16_t>(index);
      if (!call || !call->has_choice() || !(thorough || modes()[mode].forces_algorithms)) {
        cases.push_back({item, mode, Case::as_chosen});
        continue;
      }
      for (const Algorithm* algorithm : eligible_for(Scenario(items[item], mode, limits))) {
        const auto place = std::find(registry().begin(), registry().end(), algorithm);
        cases.push_back({item, mode, static_cast<int16_t>(place - registry().begin())});
      }
    }
  }
  return cases;
}

std::string describe(const Case& one, const std::vector<Item>& items) {
  return fmt::format("{:016x} ({}) in mode {}{}{}", items[one.item].id,
                     describe(items[one.item].entry), modes()[one.mode].name,
                     one.forced() ? " with " : "", one.forced() ? one.forced()->name : "");
}

}  // namespace plumb::record
