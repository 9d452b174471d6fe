#include "src/tools/record/replay/supervisor.hpp"

#include "device/bootstrap/memory_offer.hpp"
#include "device/collective/table/algorithm_table.hpp"
#include "device/core/error.hpp"
#include "device/platform/clock.hpp"
#include "src/tools/plumb/settings.hpp"
#include "src/tools/record/child.hpp"
#include "src/tools/record/progress_bar.hpp"
#include "src/tools/record/replay/journal.hpp"

namespace plumb::record {
namespace {

// Else every case would seem to fail, for a mistake in the environment.
void require_valid_settings() {
  tool::remark_on_unknown_settings();
  Ledger ledger;
  const Directory directory(make_ref<Job>(1, 1, 1), 0);
  const AlgorithmTables tables(Settings::from_environment(), ledger, directory);
}

// Returns why the worker failed, or an empty text. With no `processes`, it simulates its ranks.
std::string watch_worker(const Journal& journal, int processes,
                         const std::function<void(size_t position)>& show) {
  constexpr double least_seconds_to_begin = 120;
  Journal::Header& header = journal.header();
  header.has_begun = header.has_cause = false;
  MemoryOffer offer;
  std::vector<std::string> words;
  if (processes != 0) words = plumbrun_words(processes);
  words.insert(words.end(), {own_program(), "replay", "--journal", offer.ticket()});
  Child worker(words);
  size_t position = header.position;
  int64_t moved = now_nanoseconds();
  for (bool begun = false;; show(position)) {
    const bool is_claimed = offer.served() >= std::max(processes, 1);
    if (!is_claimed) offer.serve(journal.memory(), 100);
    if (const std::optional<std::string> end = worker.wait(is_claimed ? 0.1 : 0)) {
      if (header.has_cause) return header.cause;
      if (end->empty() && header.position == header.cases) return {};
      return "the worker " + (end->empty() ? "stopped early" : *end);
    }
    if (position != header.position || begun != header.has_begun) moved = now_nanoseconds();
    position = header.position;
    begun = header.has_begun;
    const double limit = std::max(header.limits.seconds, begun ? 0 : least_seconds_to_begin);
    if (static_cast<double>(now_nanoseconds() - moved) > limit * 1e9)
      return fmt::format("it did not end within {} s", limit);
  }
}

}  // namespace

size_t run_cases(const Collection& collection, const std::vector<Case>& cases, const Limits& limits,
                 const FailureHandler& on_failure) {
  require_valid_settings();
  const std::vector<Item> items = collection.items();
  std::map<std::pair<uint16_t, int>, std::vector<Case>> batches;
  for (const Case& one : cases) {
    const Scenario scenario(items[one.item], one.mode, limits);
    batches[{one.mode, scenario.mode.on_processes ? scenario.shape.ranks : 0}].push_back(one);
  }

  const std::string encoded = collection.encode();
  ProgressBar bar;
  size_t done = 0;
  size_t not_served = 0;
  for (const auto& batch : batches) {
    const std::string_view mode = modes()[batch.first.first].name;
    const Journal journal(encoded, batch.second, limits);
    Journal::Header& header = journal.header();
    for (; header.position < header.cases; ++header.position) {
      const std::string cause = watch_worker(journal, batch.first.second, [&](size_t position) {
        bar.show(static_cast<double>(done + position) / static_cast<double>(cases.size()), mode);
      });
      if (cause.empty()) break;
      bar.clear();
      if (!header.has_begun) fail(Fault::system, "cannot start mode {}: {}", mode, cause);
      const bool at_finalize = header.position == header.cases;
      if (!on_failure(batch.second[header.position - (at_finalize ? 1 : 0)],
                      at_finalize ? "in this case or one before it: " + cause : cause))
        return not_served;
    }
    done += header.cases;
    not_served += header.not_served;
  }
  return not_served;
}

}  // namespace plumb::record
