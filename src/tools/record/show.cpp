#include <nlohmann/json.hpp>

#include "device/core/error.hpp"
#include "src/audit/report/wording.hpp"
#include "src/tools/plumb/command.hpp"
#include "src/tools/record/inputs.hpp"

namespace plumb::record {
namespace {

std::string operation_of(const Entry& entry) {
  const auto* call = std::get_if<RecordedCall>(&entry);
  return call ? call_name(*call) : std::string(std::get<LifeCycle>(entry).constructor);
}

std::string algorithm_of(const RecordedCall& call) {
  if (call.algorithm.empty()) return "-";
  return call.radix ? fmt::format("{}:{}", call.algorithm, call.radix)
                    : std::string(call.algorithm);
}

double seconds_of(const Tally& tally) { return static_cast<double>(tally.nanoseconds) / 1e9; }

double percent_of(const Tally& part, const Tally& whole) {
  return whole.nanoseconds == 0 ? 0 : 100 * seconds_of(part) / seconds_of(whole);
}

using Json = nlohmann::ordered_json;

Json json_of(const Item& item) {
  const Members& members = members_of(item.entry);
  Json json{{"id", fmt::format("{:016x}", item.id)},
            {"operation", operation_of(item.entry)},
            {"count", item.tally.count},
            {"nanoseconds", item.tally.nanoseconds},
            {"ranks", members.shape.ranks},
            {"nodes", members.shape.nodes},
            {"first_group", members.first_group},
            {"details", describe_details(item.entry)}};
  if (const auto* call = std::get_if<RecordedCall>(&item.entry)) {
    json["bytes"] = call->bytes;
    json["block_bytes"] = call->block_bytes;
    json["root"] = call->root;
    json["algorithm"] = algorithm_of(*call);
  }
  return json;
}

class Show : public tool::Command {
  void declare(tool::Flags& flags) override {
    flags.add("inputs", inputs_, "Collections, or folders of them", tool::Flags::required);
    flags.add("--top", top_, 0, INT64_MAX, "How many of the costliest entries to list; 0 for all");
    flags.add("--json", json_, "Print every entry as JSON");
  }

  int run() override {
    const Collection collection = read_collections(inputs_);
    std::vector<Item> items = collection.items();
    std::stable_sort(items.begin(), items.end(), [](const Item& one, const Item& other) {
      return one.tally.nanoseconds > other.tally.nanoseconds;
    });
    if (json_) {
      print_json(collection, items);
      return 0;
    }
    Tally total;
    for (const Item& item : items) total += item.tally;
    fmt::print("{}, {}, {}\n", audit::counted(collection.jobs.count, "job"),
               audit::counted(items.size(), "entry"), audit::counted(total.count, "call"));
    fmt::print(
        "Summed over ranks, these collectives and constructors took {:.3f} s of {:.3f} s\n"
        "That is not MPI's share: `plumbrun --profile` adds messages, windows and files\n",
        seconds_of(total), seconds_of(collection.jobs));
    if (collection.omitted.count != 0)
      fmt::print("{} more calls were left out\n", collection.omitted.count);
    print_operations(items, total);
    print_entries(items, total);
    return 0;
  }

  static void print_json(const Collection& collection, const std::vector<Item>& items) {
    Json json{{"version", 1},
              {"jobs", collection.jobs.count},
              {"nanoseconds", collection.jobs.nanoseconds},
              {"omitted", collection.omitted.count},
              {"entries", Json::array()}};
    for (const Item& item : items) json["entries"].push_back(json_of(item));
    fmt::print("{}\n", json.dump(2));
  }

  static void print_operations(const std::vector<Item>& items, const Tally& total) {
    std::map<std::string, Tally> by_name;
    for (const Item& item : items) by_name[operation_of(item.entry)] += item.tally;
    std::multimap<uint64_t, std::string, std::greater<>> by_time;
    for (const auto& [name, tally] : by_name) by_time.emplace(tally.nanoseconds, name);
    fmt::print("\n{:>6} {:>10} {:>10}  operation\n", "share", "seconds", "calls");
    for (const auto& [time, name] : by_time)
      fmt::print("{:>5.1f}% {:>10.6f} {:>10}  {}\n", percent_of(by_name[name], total),
                 seconds_of(by_name[name]), by_name[name].count, name);
  }

  void print_entries(const std::vector<Item>& items, const Tally& total) const {
    const auto print_row = [](const auto&... cells) {
      fmt::print("{:>6} {:>10} {:>10}  {:<20} {:>5} {:>10}  {:<20} {}\n", cells...);
    };
    const size_t shown = top_ == 0 ? items.size() : std::min<size_t>(top_, items.size());
    fmt::print("\n");
    print_row("share", "us a rank", "calls", "operation", "ranks", "block", "algorithm", "details");
    for (const Item& item : std::span(items).first(shown)) {
      const auto* call = std::get_if<RecordedCall>(&item.entry);
      const Members& members = members_of(item.entry);
      const double visits =
          std::max(static_cast<double>(item.tally.count), 1.0) * members.shape.ranks;
      print_row(fmt::format("{:.1f}%", percent_of(item.tally, total)),
                fmt::format("{:.2f}", 1e6 * seconds_of(item.tally) / visits), item.tally.count,
                operation_of(item.entry), describe(members),
                call ? describe_size(call->block_bytes) : "-", call ? algorithm_of(*call) : "-",
                describe_details(item.entry));
    }
    if (shown < items.size()) fmt::print("and {} more; --top 0 lists all\n", items.size() - shown);
  }

  std::vector<std::string> inputs_;
  int64_t top_ = 20;
  bool json_ = false;
};

const tool::Registration show_command("show", "Show where a recorded job's collective time went",
                                      tool::make_command<Show>);

}  // namespace
}  // namespace plumb::record
