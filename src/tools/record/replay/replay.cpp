#include <set>

#include "device/core/error.hpp"
#include "device/core/text.hpp"
#include "src/audit/report/wording.hpp"
#include "src/tools/record/child.hpp"
#include "src/tools/record/inputs.hpp"
#include "src/tools/record/replay/journal.hpp"
#include "src/tools/record/replay/supervisor.hpp"

namespace plumb::record {
namespace {

class Replay : public tool::Command {
  void declare(tool::Flags& flags) override {
    flags.add("inputs", inputs_, "Collections, or folders of them");
    flags.add("--partition", partition_, "K/N: run the K-th of N parts of equal cost");
    flags.add("--entry", entry_, "Run only the entry with this ID");
    flags.add("--mode", mode_, "Run only this stress mode");
    flags.add("--algorithm", algorithm_, "Run only the cases that force this algorithm");
    flags.add("--thorough", thorough_, "Force every eligible algorithm in every mode");
    flags.add("--list", list_, "Print each case with its estimated cost, and run none");
    flags.add("--max-failures", most_failures_, 1, INT64_MAX, "Stop after this many failures");
    limits_.declare(flags);
    flags.add("--journal", journal_, "Internal: be a worker of another replay");
  }

  int run() override {
    if (!journal_.empty()) return run_worker(Journal(journal_));
    if (inputs_.empty()) fail(Fault::invalid_argument, "name a collection to replay");
    const Partition partition = Partition::parse(partition_);
    const Collection collection = read_collections(inputs_);
    const std::vector<Item> items = collection.items();
    const std::vector<Case> all = selected_cases(items);
    std::vector<uint64_t> costs(all.size());
    for (size_t index = 0; index < all.size(); ++index)
      costs[index] = Scenario(items[all[index].item], all[index].mode, limits_).cost();
    std::vector<Case> cases;
    std::set<uint32_t> entries;
    for (const size_t index : partition.share_of(costs)) {
      cases.push_back(all[index]);
      entries.insert(all[index].item);
      if (list_) fmt::print("{}\t{}\n", costs[index], describe(all[index], items));
    }
    if (list_) return 0;

    int64_t failures = 0;
    const size_t not_served =
        run_cases(collection, cases, limits_, [&](const Case& failed, std::string_view cause) {
          fmt::print("FAILED {}\n  {}\n  {}\n", describe(failed, items), cause,
                     command_for(failed, items));
          return ++failures < most_failures_;
        });
    if (failures == most_failures_)
      fmt::print("Stopped at --max-failures {}\n", failures);
    else
      fmt::print("Replayed {} of {}: {} failed\n",
                 audit::counted(cases.size() - not_served, "case"),
                 audit::counted(entries.size(), "entry"), failures);
    if (not_served != 0)
      fmt::print("{} more force an algorithm that this machine or the settings rule out\n",
                 not_served);
    return failures == 0 ? 0 : 1;
  }

  std::vector<Case> selected_cases(const std::vector<Item>& items) const {
    std::vector<Case> cases = cases_of(items, limits_, thorough_ || !algorithm_.empty());
    const auto keep = [&](const char* flag, const std::string& wanted, auto name_in) {
      if (wanted.empty()) return;
      const std::string word = lower_case(wanted);
      std::set<std::string> others;
      std::erase_if(cases, [&](const Case& one) {
        const std::string name(name_in(one));
        if (name != word && !name.empty() && others.size() < 32) others.insert(name);
        return name != word;
      });
      if (!cases.empty()) return;
      std::string names;
      for (const std::string& name : others) names += " " + name;
      fail(Fault::invalid_argument, "{} {} matches no case; some that do:{}", flag,
           printable(wanted), names);
    };
    keep("--entry", entry_, [&](const Case& one) { return id_of(items[one.item]); });
    keep("--mode", mode_, [](const Case& one) { return modes()[one.mode].name; });
    keep("--algorithm", algorithm_,
         [](const Case& one) { return one.forced() ? one.forced()->name : ""; });
    return cases;
  }

  static std::string id_of(const Item& item) { return fmt::format("{:016x}", item.id); }

  std::string command_for(const Case& failed, const std::vector<Item>& items) const {
    std::string command;
    const Settings settings = Settings::from_environment();
    for (const Setting& setting : settings_table())
      if (setting.scope != Setting::internal && settings.text(setting.name) != setting.fallback)
        command += fmt::format("{}={} ", setting.name, shell_word(settings.text(setting.name)));
    command += shell_word(own_program()) + " replay";
    for (const std::string& input : inputs_) command += " " + shell_word(input);
    command +=
        fmt::format(" --entry {} --mode {}", id_of(items[failed.item]), modes()[failed.mode].name);
    if (failed.forced()) command += fmt::format(" --algorithm {}", failed.forced()->name);
    return printable(command + limits_.as_flags());
  }

  std::vector<std::string> inputs_;
  std::string partition_ = "1/1";
  std::string entry_;
  std::string mode_;
  std::string algorithm_;
  bool thorough_ = false;
  bool list_ = false;
  int64_t most_failures_ = 10;
  Limits limits_;
  std::string journal_;
};

const tool::Registration replay_command("replay", "Check recorded calls against a naive reference",
                                        tool::make_command<Replay>);

}  // namespace
}  // namespace plumb::record
