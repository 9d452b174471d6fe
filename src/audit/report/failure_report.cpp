#include "src/audit/report/failure_report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "device/core/text.hpp"
#include "src/audit/report/stacks.hpp"
#include "src/audit/report/wording.hpp"

namespace plumb::audit {
namespace {

using Failures = std::vector<const RankFailure*>;

// In the order in which each class first appears.
template <class Same>
std::vector<Failures> classes_of(const Failures& failures, Same same) {
  std::vector<Failures> classes;
  for (const RankFailure* failure : failures) {
    auto found = std::ranges::find_if(
        classes, [&](const Failures& known) { return same(*known[0], *failure); });
    (found == classes.end() ? classes.emplace_back() : *found).push_back(failure);
  }
  return classes;
}

std::string ranks_text(std::span<const Failures> classes) {
  std::vector<int> ranks;
  for (const Failures& failures : classes)
    for (const RankFailure* failure : failures) ranks.push_back(failure->rank);
  return ranks[0] < 0 ? "" : listed("rank", RankSet::of(ranks)) + ": ";
}

// A message may have several lines.
std::string message_text(std::string_view message) {
  const size_t end = message.find('\n');
  if (end == std::string_view::npos) return printable(message);
  return printable(message.substr(0, end)) + "\n" + message_text(message.substr(end + 1));
}

std::string alike_lines(const Failures& alike) {
  constexpr size_t messages_shown = 3;
  const std::vector<Failures> by_message = classes_of(
      alike, [](const RankFailure& a, const RankFailure& b) { return a.message == b.message; });
  std::string text;
  for (size_t index = 0; index < std::min(by_message.size(), messages_shown); ++index)
    text += fmt::format("plumb: {}{}\n", ranks_text({&by_message[index], 1}),
                        message_text(by_message[index][0]->message));
  if (by_message.size() > messages_shown)
    text += fmt::format("plumb: {}likewise\n",
                        ranks_text(std::span(by_message).subspan(messages_shown)));
  for (const Subject& side : alike[0]->sides) text += side_lines(side);
  return text;
}

}  // namespace

bool RankFailure::is_like(const RankFailure& other) const {
  return std::ranges::equal(sides, other.sides, {}, &Subject::stack, &Subject::stack);
}

void add_sources(std::vector<RankFailure>& failures) {
  std::vector<Stack*> stacks;
  for (RankFailure& failure : failures)
    for (Subject& side : failure.sides) stacks.push_back(&side.stack);
  add_sources(stacks);
  for (Stack* stack : stacks) normalise(*stack);
}

std::string failure_report(const std::vector<RankFailure>& failures) {
  constexpr size_t places_shown = 4;
  Failures all;
  for (const RankFailure& failure : failures) all.push_back(&failure);
  const std::vector<Failures> places =
      classes_of(all, [](const RankFailure& a, const RankFailure& b) { return a.is_like(b); });
  std::string text;
  for (size_t index = 0; index < std::min(places.size(), places_shown); ++index)
    text += alike_lines(places[index]);
  if (places.size() <= places_shown) return text;
  return fmt::format("{}plumb: {}failed too, at {}\n", text,
                     ranks_text(std::span(places).subspan(places_shown)),
                     counted(places.size() - places_shown, "other place"));
}

}  // namespace plumb::audit
