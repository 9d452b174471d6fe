#include "src/audit/report/leak_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "device/core/text.hpp"
#include "src/audit/report/wording.hpp"

namespace plumb::audit {
namespace {

constexpr size_t leak_groups_shown = 14;

std::string leak_lines(const Group& group) {
  const auto& [subject, tally] = group;
  if (subject.kind == unreceived_kind) return fmt::format("  {}\n", unreceived_text(group));

  std::string text =
      fmt::format("  {} on {}", counted(tally.count, subject.kind), listed("rank", tally.ranks));
  if (tally.each != 0 && tally.ranks.size() > 1) text += fmt::format(" ({} each)", tally.each);
  if (tally.bytes != 0) text += fmt::format(", {} in all", counted(tally.bytes, "byte"));
  for (const std::string& name : tally.examples)
    text += fmt::format(", {}\"{}\"", &name == &tally.examples.front() ? "named " : "",
                        printable(name));
  text += tally.has_more_examples ? " and others\n" : "\n";

  if (!subject.call.empty()) return text + stack_lines(subject.call + " in ", subject.stack);
  return fmt::format("{}      from call stacks past the first {} of this kind\n", text,
                     Findings::most_groups_of_a_kind);
}

}  // namespace

LeakReport::LeakReport(const Findings& findings, int ranks, std::vector<Suppression> suppressions)
    : ranks_(ranks), suppressions_(std::move(suppressions)), groups_(with_sources(findings)) {
  std::erase_if(groups_, [&](const Group& group) {
    for (Suppression& suppression : suppressions_)
      if (suppression.matches(group.first)) {
        suppression.silenced += group.second.count;
        return true;
      }
    return false;
  });
  groups_ = for_reading(std::move(groups_));
}

uint64_t LeakReport::leaked() const {
  uint64_t count = 0;
  for (const Group& group : groups_) count += group.second.count;
  return count;
}

uint64_t LeakReport::silenced() const {
  uint64_t count = 0;
  for (const Suppression& suppression : suppressions_) count += suppression.silenced;
  return count;
}

std::string LeakReport::text() const {
  const std::string aside = silenced() == 0 ? "" : fmt::format(" ({} suppressed)", silenced());
  if (is_clean()) return fmt::format("plumb: no leaks on {}{}\n", counted(ranks_, "rank"), aside);

  std::string text = fmt::format("plumb: {} at finalize, in a job of {}{}\n",
                                 counted(leaked(), "leak"), counted(ranks_, "rank"), aside);
  // Each kind's largest group is shown, however many groups another kind has.
  std::set<std::string_view> kinds_to_show;
  for (const Group& group : groups_) kinds_to_show.insert(group.first.kind);
  size_t spare = leak_groups_shown - std::min(leak_groups_shown, kinds_to_show.size());
  uint64_t hidden_groups = 0;
  uint64_t hidden_leaks = 0;
  for (const Group& group : groups_) {
    if (kinds_to_show.erase(group.first.kind) == 0) {
      if (spare == 0) {
        ++hidden_groups;
        hidden_leaks += group.second.count;
        continue;
      }
      --spare;
    }
    text += leak_lines(group);
  }
  if (hidden_groups != 0)
    text += fmt::format("  and {} more in {}; PLUMB_LEAKS_JSON=FILE lists them all\n", hidden_leaks,
                        counted(hidden_groups, "smaller group"));
  return text;
}

}  // namespace plumb::audit
