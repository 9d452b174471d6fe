#include <functional>
#include <nlohmann/json.hpp>

#include "device/collective/table/algorithm_table.hpp"
#include "device/core/error.hpp"
#include "device/core/text.hpp"
#include "device/transport/shm/arena.hpp"
#include "src/tools/plumb/command.hpp"
#include "src/tools/plumb/settings.hpp"

namespace plumb::tool {
namespace {

template <class Items, class Describe>
std::string joined_by_commas(const Items& items, Describe describe) {
  std::string text;
  for (const auto& item : items) text.append(text.empty() ? "" : ", ").append(describe(item));
  return text;
}

// In the notation of an override.
std::string describe_bytes(const Interval<size_t>& bytes) {
  const auto amount = [](size_t value) {
    size_t unit = 0;
    for (; unit < 3 && value != 0 && value % 1024 == 0; value /= 1024) ++unit;
    return fmt::format("{}{}", value, std::string_view(" KMG").substr(unit, unit != 0));
  };
  return fmt::format("{}..{}", amount(bytes.least),
                     bytes.most == SIZE_MAX ? "" : amount(bytes.most));
}

std::string_view origin_of(const Rule& rule) {
  constexpr std::string_view names[] = {"built-in", "tuning", "override", "hint"};
  return names[rule.origin];
}

// What a call would get, and what stood in the way of the rules before that one.
struct Verdict {
  Verdict(const AlgorithmTables& tables, const AlgorithmTable& table, const Call& call)
      : choice(table.choose(call).name()) {
    const uint32_t met = needs_met(table.shape(), table.conditions());
    for (const std::span<const Rule> rules : {tables.preferred_rules(), built_in_rules()}) {
      for (const Rule& rule : rules) {
        if (!rule.collectives.has(call.collective) || !rule.covers(table.shape(), met) ||
            !rule.bytes.among(table.shape().ranks).has(call.bytes))
          continue;
        const std::string why_not =
            obstacle(*rule.algorithm, table.shape(), table.conditions(), call);
        if (why_not.empty()) {
          reason = fmt::format("the {} rule for {} bytes", origin_of(rule),
                               describe_bytes(rule.bytes.among(table.shape().ranks)));
          return;
        }
        passed_over.push_back(
            fmt::format("{} ({}) {}", rule.choice().name(), origin_of(rule), why_not));
      }
    }
  }

  std::string choice;
  std::string reason = "no rule can serve the call, and it always works";
  std::vector<std::string> passed_over;
};

void print_algorithms(std::string_view heading, const std::vector<const Algorithm*>& algorithms) {
  if (!algorithms.empty()) fmt::print("  {}\n", heading);
  for (const Algorithm* algorithm : algorithms) {
    std::string notes = fmt::format("time {}; scratch {}", algorithm->time, algorithm->scratch);
    if (algorithm->needs != 0)
      notes += "; needs " + joined_by_commas(describe_needs(algorithm->needs), std::identity());
    if (algorithm->bytes != Interval<size_t>{})
      notes += "; bytes " + describe_bytes(algorithm->bytes);
    if (algorithm->reproducible) notes += "; reproducible";
    fmt::print("    {:<25} {}\n", Choice{algorithm, algorithm->radix}.name(), notes);
  }
}

void print_tables(const AlgorithmTable& table, const std::vector<Collective>& collectives) {
  const Shape& shape = table.shape();
  fmt::print("Ranks {}, nodes {}, ranks a node {} to {}, domains {}\n", shape.ranks, shape.nodes,
             shape.least_per_node, shape.most_per_node, shape.domains);
  fmt::print(
      "p ranks, n bytes, radix k; a is a message's time, b a byte's, c that to combine one\n");
  for (const Collective collective : collectives) {
    fmt::print("\n{}\n", name_of(collective));
    print_algorithms("always works", table.always_works(collective));
    print_algorithms("must be queried", table.must_query(collective));
    fmt::print("  rules, in order\n");
    for (const Rule* rule : table.rules(collective))
      fmt::print("    {:<25} bytes {} ({})\n", rule->choice().name(),
                 describe_bytes(rule->bytes.among(shape.ranks)), origin_of(*rule));
  }
}

using Json = nlohmann::ordered_json;

Json json_most_bytes(const Interval<size_t>& bytes) {
  return bytes.most == SIZE_MAX ? Json() : Json(bytes.most);
}

Json json_algorithms(const std::vector<const Algorithm*>& algorithms) {
  Json list = Json::array();
  for (const Algorithm* algorithm : algorithms)
    list.push_back({{"name", algorithm->name},
                    {"radix", algorithm->radix},
                    {"least_bytes", algorithm->bytes.least},
                    {"most_bytes", json_most_bytes(algorithm->bytes)},
                    {"needs", describe_needs(algorithm->needs)},
                    {"reproducible", algorithm->reproducible},
                    {"time", algorithm->time},
                    {"scratch", algorithm->scratch}});
  return list;
}

Json json_table(const AlgorithmTable& table, Collective collective) {
  Json rules = Json::array();
  for (const Rule* rule : table.rules(collective))
    rules.push_back({{"algorithm", rule->choice().name()},
                     {"least_bytes", rule->bytes.among(table.shape().ranks).least},
                     {"most_bytes", json_most_bytes(rule->bytes.among(table.shape().ranks))},
                     {"origin", origin_of(*rule)}});
  return {{"always_works", json_algorithms(table.always_works(collective))},
          {"must_query", json_algorithms(table.must_query(collective))},
          {"rules", rules}};
}

void print_json(const AlgorithmTable& table, const std::vector<Collective>& collectives,
                const std::optional<Verdict>& verdict) {
  const Shape& shape = table.shape();
  Json json{{"version", 1}};
  json["shape"] = {{"ranks", shape.ranks},
                   {"nodes", shape.nodes},
                   {"least_per_node", shape.least_per_node},
                   {"most_per_node", shape.most_per_node},
                   {"domains", shape.domains}};
  for (const Collective collective : collectives)
    json["collectives"][std::string(name_of(collective))] = json_table(table, collective);
  if (verdict)
    json["chosen"] = {{"algorithm", verdict->choice},
                      {"reason", verdict->reason},
                      {"passed_over", verdict->passed_over}};
  fmt::print("{}\n", json.dump(2));
}

class AlgorithmsCommand : public Command {
  void declare(Flags& flags) override {
    flags.add("collective", collective_, "Show only this collective, such as allreduce");
    flags.add("--ranks", ranks_, 1, INT32_MAX, "Size of the communicator");
    flags.add("--nodes", nodes_, 1, INT32_MAX, "Nodes that the ranks fill evenly");
    flags.add("--domains", domains_, 1, INT32_MAX, "Cache and NUMA domains, on one node");
    flags.add("--shared-cores", shared_cores_, "The node has more ranks than processors");
    flags.add("--bytes", bytes_, 0, INT64_MAX, "Explain the choice for a call of this total size");
    flags.add("--in-place", in_place_, "That call passes MPI_IN_PLACE");
    flags.add("--noncommutative", noncommutative_, "That call's op is not commutative");
    flags.add("--json", json_, "Print JSON");
  }

  int run() override {
    remark_on_unknown_settings();
    const Settings settings = Settings::from_environment();
    Ledger ledger;
    const Directory directory(make_ref<Job>(1, 1, 1), 0);
    AlgorithmTables tables(settings, ledger, directory);
    tables.set_abilities(
        {.cross_process_copy = settings.flag("PLUMB_CROSS_PROCESS_COPY"),
         .quick_kernel_copy = string_moves_are_quick(),
         .node_areas = settings.integer("PLUMB_AREA_BYTES") != 0,
         .wide_lanes = ArenaSizes(settings, shape().most_per_node).has_wide_rings(),
         .shared_cores = shared_cores_});
    const Ref<const AlgorithmTable> table = tables.intern(shape());
    const std::vector<Collective> shown = collectives();

    std::optional<Verdict> verdict;
    if (bytes_ >= 0 || in_place_ || noncommutative_) {
      if (collective_.empty())
        fail(Fault::invalid_argument, "name the call's collective, as in `plumb algorithms bcast`");
      const Reduction reduction{.commutative = !noncommutative_};
      const bool is_sized = bytes_ >= 0 && !unsized_collectives.has(shown[0]);
      verdict.emplace(tables, *table,
                      Call{.collective = shown[0],
                           .in_place = in_place_,
                           .bytes = is_sized ? static_cast<size_t>(bytes_) : 0,
                           .reduction = &reduction});
    }
    if (json_) {
      print_json(*table, shown, verdict);
      return 0;
    }
    print_tables(*table, shown);
    if (!verdict) return 0;
    fmt::print("\nChosen: {}\nWhy: {}\n", verdict->choice, verdict->reason);
    for (const std::string& line : verdict->passed_over) fmt::print("Passed over: {}\n", line);
    return 0;
  }

  Shape shape() const {
    if (nodes_ > ranks_ || domains_ > ranks_)
      fail(Fault::invalid_argument, "--nodes and --domains cannot exceed --ranks, which is {}",
           ranks_);
    if (nodes_ > 1 && domains_ > 1)
      fail(Fault::invalid_argument, "--domains affects the choice only on one node");
    return {static_cast<int>(ranks_), static_cast<int>(nodes_), static_cast<int>(ranks_ / nodes_),
            static_cast<int>((ranks_ + nodes_ - 1) / nodes_), static_cast<int>(domains_)};
  }

  std::vector<Collective> collectives() const {
    std::vector<Collective> all(tabled_collectives);
    for (size_t index = 0; index < all.size(); ++index) all[index] = static_cast<Collective>(index);
    if (collective_.empty()) return all;
    for (const Collective collective : all)
      if (collective_named(collective_) == collective) return {collective};
    fail(Fault::invalid_argument, "\"{}\" has no table; the collectives that do are {}",
         printable(collective_),
         joined_by_commas(all, [](Collective one) { return name_of(one); }));
  }

  std::string collective_;
  int64_t ranks_ = 8;
  int64_t nodes_ = 1;
  int64_t domains_ = 1;
  int64_t bytes_ = -1;
  bool shared_cores_ = false;
  bool in_place_ = false;
  bool noncommutative_ = false;
  bool json_ = false;
};

const Registration algorithms_registration(
    "algorithms", "Show the collective algorithms for a shape, and which one a call gets",
    make_command<AlgorithmsCommand>);

}  // namespace
}  // namespace plumb::tool
