#include <functional>
#include <nlohmann/json.hpp>

#include "device/core/error.hpp"
#include "device/core/text.hpp"
#include "plumb/algorithms.hpp"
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

void print_algorithms(std::string_view heading, const std::vector<v1::Algorithm>& algorithms) {
  if (!algorithms.empty()) fmt::print("  {}\n", heading);
  for (const v1::Algorithm& algorithm : algorithms) {
    std::string notes = fmt::format("time {}; scratch {}", algorithm.time, algorithm.scratch);
    if (!algorithm.needs.empty())
      notes += "; needs " + joined_by_commas(algorithm.needs, std::identity());
    if (algorithm.bytes != v1::Range{}) notes += "; bytes " + v1::describe_bytes(algorithm.bytes);
    if (algorithm.is_reproducible) notes += "; reproducible";
    const std::string radix = algorithm.radix == 0 ? "" : fmt::format(":{}", algorithm.radix);
    fmt::print("    {:<25} {}\n", std::string(algorithm.name) + radix, notes);
  }
}

void print_tables(const v1::AlgorithmTable& table, const std::vector<v1::Collective>& collectives) {
  const v1::Shape shape = table.shape();
  fmt::print("Ranks {}, nodes {}, ranks a node {} to {}, domains {}\n", shape.ranks, shape.nodes,
             shape.least_per_node, shape.most_per_node, shape.domains);
  fmt::print(
      "p ranks, n bytes, radix k; a is a message's time, b a byte's, c that to combine one\n");
  for (const v1::Collective collective : collectives) {
    fmt::print("\n{}\n", name_of(collective));
    print_algorithms("always works", table.always_works(collective));
    print_algorithms("must be queried", table.must_query(collective));
    fmt::print("  rules, in order\n");
    for (const v1::Rule& rule : table.rules(collective))
      fmt::print("    {:<25} bytes {} ({})\n", rule.algorithm, v1::describe_bytes(rule.bytes),
                 rule.origin);
  }
}

using Json = nlohmann::ordered_json;

Json json_most_bytes(const v1::Range& bytes) {
  return bytes.most == SIZE_MAX ? Json() : Json(bytes.most);
}

Json json_algorithms(const std::vector<v1::Algorithm>& algorithms) {
  Json list = Json::array();
  for (const v1::Algorithm& algorithm : algorithms)
    list.push_back({{"name", algorithm.name},
                    {"radix", algorithm.radix},
                    {"least_bytes", algorithm.bytes.least},
                    {"most_bytes", json_most_bytes(algorithm.bytes)},
                    {"needs", algorithm.needs},
                    {"reproducible", algorithm.is_reproducible},
                    {"time", algorithm.time},
                    {"scratch", algorithm.scratch}});
  return list;
}

Json json_table(const v1::AlgorithmTable& table, v1::Collective collective) {
  Json rules = Json::array();
  for (const v1::Rule& rule : table.rules(collective))
    rules.push_back({{"algorithm", rule.algorithm},
                     {"least_bytes", rule.bytes.least},
                     {"most_bytes", json_most_bytes(rule.bytes)},
                     {"origin", rule.origin}});
  return {{"always_works", json_algorithms(table.always_works(collective))},
          {"must_query", json_algorithms(table.must_query(collective))},
          {"rules", rules}};
}

void print_json(const v1::AlgorithmTable& table, const std::vector<v1::Collective>& collectives,
                const std::optional<v1::Choice>& choice) {
  const v1::Shape shape = table.shape();
  Json json{{"version", 1}};
  json["shape"] = {{"ranks", shape.ranks},
                   {"nodes", shape.nodes},
                   {"least_per_node", shape.least_per_node},
                   {"most_per_node", shape.most_per_node},
                   {"domains", shape.domains}};
  for (const v1::Collective collective : collectives)
    json["collectives"][std::string(name_of(collective))] = json_table(table, collective);
  if (choice)
    json["chosen"] = {{"algorithm", choice->algorithm},
                      {"reason", choice->reason},
                      {"passed_over", choice->passed_over}};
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
    const v1::AlgorithmTable table(shape());
    const std::vector<v1::Collective> shown = collectives();

    std::optional<v1::Choice> choice;
    if (bytes_ >= 0 || in_place_ || noncommutative_) {
      if (collective_.empty())
        fail(Fault::invalid_argument, "name the call's collective, as in `plumb algorithms bcast`");
      choice = table.choice({shown[0], static_cast<size_t>(std::max<int64_t>(bytes_, 0)), in_place_,
                             !noncommutative_});
    }
    if (json_) {
      print_json(table, shown, choice);
      return 0;
    }
    print_tables(table, shown);
    if (!choice) return 0;
    fmt::print("\nChosen: {}\nWhy: {}\n", choice->algorithm, choice->reason);
    for (const std::string& line : choice->passed_over) fmt::print("Passed over: {}\n", line);
    return 0;
  }

  v1::Shape shape() const {
    if (nodes_ > ranks_ || domains_ > ranks_)
      fail(Fault::invalid_argument, "--nodes and --domains cannot exceed --ranks, which is {}",
           ranks_);
    if (nodes_ > 1 && domains_ > 1)
      fail(Fault::invalid_argument, "--domains affects the choice only on one node");
    return {static_cast<int>(ranks_),          static_cast<int>(nodes_),
            static_cast<int>(ranks_ / nodes_), static_cast<int>((ranks_ + nodes_ - 1) / nodes_),
            static_cast<int>(domains_),        shared_cores_};
  }

  std::vector<v1::Collective> collectives() const {
    std::vector<v1::Collective> all(v1::collective_count);
    for (size_t index = 0; index < all.size(); ++index)
      all[index] = static_cast<v1::Collective>(index);
    if (collective_.empty()) return all;
    if (const std::optional<v1::Collective> named = v1::collective_named(collective_))
      return {*named};
    fail(Fault::invalid_argument, "\"{}\" has no table; the collectives that do are {}",
         printable(collective_),
         joined_by_commas(all, [](v1::Collective one) { return name_of(one); }));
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
