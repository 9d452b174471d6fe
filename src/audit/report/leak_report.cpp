#include "src/audit/report/leak_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "device/core/text.hpp"
#include "src/audit/report/wording.hpp"

namespace plumb::audit {

void suppress(std::vector<Group>& groups, std::vector<Suppression>& suppressions) {
  std::erase_if(groups, [&](const Group& group) {
    bool is_silenced = false;
    for (Suppression& suppression : suppressions) {
      if ((is_silenced && suppression.is_used) || !suppression.matches(group.first)) continue;
      suppression.is_used = true;
      if (!std::exchange(is_silenced, true)) suppression.silenced += group.second.count;
    }
    return is_silenced;
  });
}

std::string leak_text(const Group& group) {
  const auto& [subject, tally] = group;
  if (subject.kind == unreceived_kind) return unreceived_text(group);
  std::string text =
      fmt::format("{} on {}", counted(tally.count, subject.kind), listed("rank", tally.ranks));
  if (tally.each != 0 && tally.ranks.size() > 1) text += fmt::format(" ({} each)", tally.each);
  if (tally.bytes != 0) text += fmt::format(", {} in all", counted(tally.bytes, "byte"));
  for (const std::string& name : tally.examples)
    text += fmt::format(", {}\"{}\"", &name == &tally.examples.front() ? "named " : "",
                        printable(name));
  return tally.has_more_examples ? text + " and others" : text;
}

std::string leak_lines(const std::vector<Group>& groups, std::string_view where_the_rest_is) {
  constexpr size_t groups_shown = 14;
  // Each kind's largest group is shown, however many groups another kind has.
  std::set<std::string_view> kinds_to_show;
  for (const Group& group : groups) kinds_to_show.insert(group.first.kind);
  size_t spare = groups_shown - std::min(groups_shown, kinds_to_show.size());
  std::vector<Group> shown;
  uint64_t hidden_leaks = 0;
  for (const Group& group : groups) {
    const bool is_first = kinds_to_show.erase(group.first.kind) != 0;
    if (!is_first && spare == 0) {
      hidden_leaks += group.second.count;
      continue;
    }
    spare -= is_first ? 0 : 1;
    shown.push_back(group);
  }
  std::string text;
  for (const Group& group : shown) {
    const Subject& subject = group.first;
    text += fmt::format("  {}\n", leak_text(group));
    if (!subject.call.empty())
      text += stack_lines(printable(subject.call) + " in ", subject.stack, shown);
    else if (subject.kind != unreceived_kind)
      text += fmt::format("      from call stacks past the first {} of this kind\n",
                          Findings::most_groups_of_a_kind);
  }
  if (hidden_leaks == 0) return text;
  return fmt::format("{}  and {} more in {}{}\n", text, hidden_leaks,
                     counted(groups.size() - shown.size(), "smaller group"), where_the_rest_is);
}

std::string unused_suppressions_line(const std::vector<Suppression>& suppressions) {
  std::vector<int> lines;
  bool needs_version_2 = false;
  for (const Suppression& suppression : suppressions) {
    if (suppression.is_used) continue;
    lines.push_back(suppression.line);
    needs_version_2 |= suppression.version == 1 && suppression.pattern.starts_with("by ");
  }
  if (lines.empty()) return "";
  return fmt::format("plumb: no leak matches {} of the suppression file{}\n",
                     listed("line", RankSet::of(lines)),
                     needs_version_2 ? "; \"by\" needs \"version 2\" above it" : "");
}

LeakReport::LeakReport(const Findings& findings, int job_size, std::vector<Suppression> rules)
    : ranks(job_size), suppressions(std::move(rules)), groups(with_sources(findings)) {
  suppress(groups, suppressions);
  groups = for_reading(std::move(groups));
}

uint64_t LeakReport::leaked() const {
  uint64_t count = 0;
  for (const Group& group : groups) count += group.second.count;
  return count;
}

uint64_t LeakReport::silenced() const {
  uint64_t count = 0;
  for (const Suppression& suppression : suppressions) count += suppression.silenced;
  return count;
}

std::string LeakReport::text() const {
  const std::string aside = silenced() == 0 ? "" : fmt::format(" ({} suppressed)", silenced());
  const std::string unused = unused_suppressions_line(suppressions);
  if (is_clean())
    return fmt::format("plumb: no leaks on {}{}\n{}", counted(ranks, "rank"), aside, unused);
  return fmt::format("plumb: {} at finalize, in a job of {}{}\n{}{}", counted(leaked(), "leak"),
                     counted(ranks, "rank"), aside,
                     leak_lines(groups, "; PLUMB_LEAKS_JSON=FILE lists them all"), unused);
}

}  // namespace plumb::audit
