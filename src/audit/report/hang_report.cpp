#include "src/audit/report/hang_report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "device/core/text.hpp"
#include "src/audit/report/wording.hpp"

namespace plumb::audit {
namespace {

std::string running_lines(const Group& group, std::span<const Group> others) {
  const auto& [subject, tally] = group;
  return fmt::format(
      "  {} {} {}{}\n{}", listed("rank", tally.ranks), tally.ranks.size() == 1 ? "is" : "are",
      subject.call.empty() ? "outside MPI" : "busy in " + printable(subject.call), subject.detail,
      subject.stack.empty() ? "" : stack_lines("in ", subject.stack, others));
}

std::string wait_lines(const Group& group, std::span<const Group> others) {
  const auto& [subject, tally] = group;
  if (subject.kind == hang_kind::running) return running_lines(group, others);
  std::string text =
      fmt::format("  {} {}{} in {}{}", listed("rank", tally.ranks),
                  subject.kind.ends_with(hang_kind::polled) ? "poll" : "wait",
                  tally.ranks.size() == 1 ? "s" : "", subject.call, printable(subject.detail));
  const char* link = subject.kind.starts_with(hang_kind::receive) ? "from"
                     : subject.kind.starts_with(hang_kind::send)  ? "to"
                                                                  : "with";
  if (!tally.peers.empty()) text += fmt::format(" {} {}", link, listed("rank", tally.peers));
  if (!tally.tags.empty()) text += ", " + listed("tag", tally.tags);
  text += "\n";
  if (tally.peers.size() > 1 &&
      (tally.ranks.size() > 1 || subject.kind.starts_with(hang_kind::wait))) {
    for (const std::string& example : tally.examples)
      text += (&example == &tally.examples.front() ? "      " : "; ") + example;
    text += tally.has_more_examples ? "; ...\n" : "\n";
  }
  return text + stack_lines("in ", subject.stack, others);
}

// Lines for at most `most` groups, and then one for the rest.
template <class Write>
std::string bounded_lines(const std::vector<Group>& groups, size_t most, std::string_view rest_text,
                          Write write) {
  std::string text;
  RankSet rest;
  for (size_t index = 0; index < groups.size(); ++index) {
    if (index < most)
      text += write(groups[index]);
    else
      rest.add(groups[index].second.ranks);
  }
  if (rest.empty()) return text;
  return fmt::format("{}  and {} {}\n", text, rest_text, listed("rank", rest));
}

}  // namespace

std::string whereabouts(const Findings& findings, int job_size) {
  std::vector<Group> waits;
  std::vector<Group> messages;
  std::string notes;
  RankSet heard;
  for (Group& group : for_reading(with_sources(findings))) {
    const auto& [subject, tally] = group;
    const std::string who = listed("rank", tally.ranks);
    const bool one = tally.ranks.size() == 1;
    heard.add(tally.ranks);
    if (subject.kind == hang_kind::busy)
      notes += fmt::format("  {} {} not waiting in MPI\n", who, one ? "is" : "are");
    else if (subject.kind == hang_kind::outside_waker)
      notes += fmt::format("  {} {} {}\n", who, one ? "has" : "have", subject.detail);
    else
      (subject.kind == unreceived_kind ? messages : waits).push_back(std::move(group));
  }
  if (heard.size() < job_size)
    notes += fmt::format("  this report leaves out {} on other nodes\n",
                         counted(job_size - heard.size(), "rank"));
  // The few ranks that differ from the rest are the likely cause, so they are never cut.
  std::stable_sort(waits.begin(), waits.end(),
                   [](const Group& a, const Group& b) { return a.second.count < b.second.count; });
  constexpr size_t waits_shown = 8;
  constexpr size_t messages_shown = 6;
  if (waits.size() > waits_shown) std::swap(waits[waits_shown - 1], waits.back());
  const auto shown = std::span(waits).first(std::min(waits.size(), waits_shown));
  return bounded_lines(waits, waits_shown, "other places on",
                       [&](const Group& group) { return wait_lines(group, shown); }) +
         bounded_lines(messages, messages_shown, "other unreceived messages on",
                       [](const Group& group) { return "  " + unreceived_text(group) + "\n"; }) +
         notes;
}

std::string slow_report(const Findings& findings, int64_t seconds, int job_size, bool ends_job) {
  return fmt::format("plumb: a wait has lasted {}; {}\n{}", counted(seconds, "second"),
                     ends_job ? "ending the job" : "the job goes on",
                     whereabouts(findings, job_size));
}

std::string deadlock_report(const Findings& findings, int job_size, bool holds_sends) {
  const bool waits_for_send = std::ranges::any_of(findings.groups(), [](const auto& group) {
    return group.first.kind == hang_kind::send ||
           (group.first.kind == hang_kind::wait && !group.second.peers.empty());
  });
  return fmt::format("plumb: deadlock: every rank waits, and no message is on its way\n{}{}",
                     whereabouts(findings, job_size),
                     holds_sends && waits_for_send
                         ? "  --check=strict buffers no send: if the program ends without it, it "
                           "depends on buffering\n"
                         : "");
}

}  // namespace plumb::audit
