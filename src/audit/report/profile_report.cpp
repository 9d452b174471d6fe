#include "src/audit/report/profile_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "device/core/text.hpp"
#include "src/audit/record/entry.hpp"
#include "src/audit/report/stacks.hpp"
#include "src/audit/report/wording.hpp"

namespace plumb::audit {
namespace {

using ProfileLine = ProfileReport::Line;

// Moves the keys too, since stacks are costly to copy.
template <class Key>
std::vector<std::pair<Key, SiteSums>> entries_of(std::map<Key, SiteSums> map) {
  std::vector<std::pair<Key, SiteSums>> entries;
  while (!map.empty()) {
    auto node = map.extract(map.begin());
    entries.emplace_back(std::move(node.key()), std::move(node.mapped()));
  }
  return entries;
}

// The user's own innermost line, if there is one.
Stack place_in(const Stack& stack) {
  const auto own = std::ranges::find_if(stack, is_users);
  return own != stack.end() ? Stack{*own} : line_of(stack);
}

std::vector<ProfileLine> lines_of(std::map<Subject, SiteSums> merged) {
  auto sites = entries_of(std::move(merged));
  std::vector<Stack*> stacks;
  stacks.reserve(sites.size());
  for (auto& [subject, sums] : sites) stacks.push_back(&subject.stack);
  add_sources(stacks);

  std::map<Subject, Names> names;
  for (auto& [subject, sums] : sites) {
    normalise(subject.stack);
    names[{"", subject.call, "", place_in(subject.stack)}].add(subject.detail);
  }
  std::map<Subject, std::map<Stack, SiteSums>> by_line;
  for (auto& [subject, sums] : sites) {
    Subject line{"", subject.call, "", place_in(subject.stack)};
    line.detail = names.at(line).shown_for(subject.detail);
    by_line[line][std::move(subject.stack)].add(sums);
  }

  std::vector<ProfileLine> lines;
  for (auto& [subject, paths] : by_line) {
    ProfileLine line{subject.call, subject.detail, subject.stack, {}, entries_of(std::move(paths))};
    for (const auto& [stack, sums] : line.stacks) line.sums.add(sums);
    std::ranges::stable_sort(line.stacks, std::greater(),
                             [](const auto& path) { return path.second.time; });
    lines.push_back(std::move(line));
  }
  std::ranges::stable_sort(lines, std::greater(),
                           [](const ProfileLine& line) { return line.sums.time; });
  return lines;
}

std::string shares_text(const ProfileReport& report) {
  const auto share = [](Profile::Share each) {
    return fmt::format("{} on rank {}", percent_text(each.millionths, 1'000'000), each.rank);
  };
  std::string text = fmt::format(
      "plumb: profile of {}: MPI took {} of {}", counted(report.ranks, "rank"),
      percent_text(report.total.mpi, report.total.run), time_text(report.total.run / report.ranks));
  if (report.ranks > 1)
    text += fmt::format(", from {} to {}", share(report.profile.least), share(report.profile.most));
  return text + fmt::format("\n  Summed over ranks: {} in MPI, {} of it waiting for a late rank\n",
                            time_text(report.total.mpi), time_text(report.total.waiting));
}

// The rank that most of a line's waiting was for, if one stands out.
std::string late_rank_text(const SiteSums& sums) {
  const std::vector<Causes::Cause> causes = sums.causes.sorted();
  if (causes.empty()) return sums.waiting == 0 ? "-" : "others";
  return 3 * causes[0].time >= 2 * sums.waiting ? fmt::format("rank {}", causes[0].rank)
                                                : "several";
}

std::string sites_text(const std::vector<ProfileLine>& lines) {
  constexpr size_t most_shown = 10;
  if (lines.empty()) return "";
  const auto row = [](const auto&... cells) {
    return fmt::format("  {:>8} {:<8} {:>8} {:>8} {:>9} {:>9}  {}\n", cells...);
  };
  std::string text = row("waiting", "for", "transfer", "calls", "sent", "received", "call site");
  for (const ProfileLine& line : std::span(lines).first(std::min(lines.size(), most_shown)))
    text += row(
        time_text(line.sums.waiting), late_rank_text(line.sums), time_text(line.sums.transfer()),
        line.sums.calls, record::describe_size(line.sums.bytes_sent),
        record::describe_size(line.sums.bytes_received),
        line.text() + (line.communicator.empty() ? "" : " on " + printable(line.communicator)));
  if (lines.size() <= most_shown) return text;
  uint64_t rest = 0;
  for (const ProfileLine& line : std::span(lines).subspan(most_shown)) rest += line.sums.time;
  return text + fmt::format("  and {} in {}, which --profile-html lists\n", time_text(rest),
                            counted(lines.size() - most_shown, "more call site"));
}

std::string causes_text(const ProfileReport& report) {
  constexpr size_t most_shown = 3;
  std::string text;
  const std::vector<Causes::Cause> causes = report.profile.causes.sorted();
  for (const Causes::Cause& cause : std::span(causes).first(std::min(causes.size(), most_shown))) {
    if (cause.time < causes[0].time / 20) break;
    text += fmt::format("  Rank {} kept {} waiting for {}", cause.rank,
                        cause.waiters.empty() ? "others" : listed("rank", cause.waiters),
                        time_text(cause.time));
    if (cause.indirect > cause.time / 100)
      text += fmt::format(", {} of it through another rank", time_text(cause.indirect));
    text += '\n';
  }
  return text;
}

}  // namespace

std::string time_text(uint64_t nanoseconds) {
  if (nanoseconds == 0) return "0";
  double amount = static_cast<double>(nanoseconds) / 1e3;
  size_t unit = 0;
  for (; unit < 2 && amount >= 999.5; amount /= 1e3) ++unit;
  const int decimals = amount >= 99.95 ? 0 : amount >= 9.995 ? 1 : 2;
  return fmt::format("{:.{}f} {}", amount, decimals, std::array{"us", "ms", "s"}[unit]);
}

std::string percent_text(uint64_t part, uint64_t whole) {
  return fmt::format("{:.1f}%",
                     whole == 0 ? 0 : 100 * static_cast<double>(part) / static_cast<double>(whole));
}

std::string ProfileReport::Line::text() const {
  return fmt::format("{} in {}", call, place.empty() ? "other places" : frame_text(place[0]));
}

ProfileReport::ProfileReport(Profile merged, int job_size)
    : ranks(job_size),
      profile(std::move(merged)),
      total(profile.total()),
      lines(lines_of(std::exchange(profile.sites, {}))),
      advice(advice_on(*this)) {}

std::string ProfileReport::text() const {
  std::string text = shares_text(*this) + sites_text(lines) + causes_text(*this);
  for (const Advice& each : advice) text += fmt::format("  Advice: {}\n", each.text);
  return text;
}

}  // namespace plumb::audit
