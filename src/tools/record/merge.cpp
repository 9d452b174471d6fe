#include <set>

#include "device/core/error.hpp"
#include "device/core/text.hpp"
#include "device/platform/whole_file.hpp"
#include "src/audit/report/wording.hpp"
#include "src/tools/plumb/command.hpp"
#include "src/tools/record/inputs.hpp"
#include "src/tools/record/replay/supervisor.hpp"

namespace plumb::record {
namespace {

class Merge : public tool::Command {
  void declare(tool::Flags& flags) override {
    flags.add("inputs", inputs_, "Collections, or folders of them", tool::Flags::required);
    flags.add("-o,--output", output_, "Collection to write", tool::Flags::required);
    flags.add("--only-clean", only_clean_, "Replay the entries, and drop those that fail");
    limits_.declare(flags);
  }

  int run() override {
    Collection merged = read_collections(inputs_);
    require_replaceable(output_);
    if (only_clean_) merged = clean_part_of(merged);
    replace_file(output_, merged.encode());
    fmt::print("Wrote {}: {} from {}\n", printable(output_), audit::counted(merged.size(), "entry"),
               audit::counted(merged.jobs.count, "job"));
    return 0;
  }

  Collection clean_part_of(const Collection& all) const {
    const std::vector<Item> items = all.items();
    std::set<size_t> dropped;
    run_cases(all, cases_of(items, limits_, false), limits_,
              [&](const Case& failed, std::string_view cause) {
                if (dropped.insert(failed.item).second)
                  fmt::print("Dropped {}\n  {}\n", describe(failed, items), cause);
                return true;
              });
    Collection clean;
    clean.jobs = all.jobs;
    clean.omitted = all.omitted;
    for (size_t index = 0; index < items.size(); ++index) {
      if (dropped.contains(index))
        clean.omitted += items[index].tally;
      else
        clean.add(items[index].entry, items[index].tally);
    }
    fmt::print("Dropped {} of {}\n", dropped.size(), audit::counted(items.size(), "entry"));
    return clean;
  }

  std::vector<std::string> inputs_;
  std::string output_;
  bool only_clean_ = false;
  Limits limits_;
};

const tool::Registration merge_command("merge", "Combine collections of recorded calls",
                                       tool::make_command<Merge>);

}  // namespace
}  // namespace plumb::record
