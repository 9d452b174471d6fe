#include "src/audit/warnings.hpp"

#include <fmt/core.h>

#include "device/core/text.hpp"
#include "src/audit/report/stacks.hpp"
#include "src/audit/report/wording.hpp"

namespace plumb::audit {

Warnings::Warnings(Device& device)
    : rank_(device.job_view().rank()), mailbox_(device, Mailbox::warnings) {
  if (int64_t{rank_} * fan_in + 1 >= device.job_view().size()) return;
  mailbox_.listen([this](int, std::string_view note) {
    Findings warning;
    warning.add_encoded(note);
    pass_on(warning);
  });
}

void Warnings::warn(const Subject& subject, std::vector<Subject> sides) {
  if (sides.empty()) sides.push_back({"", subject.call, "", subject.stack});
  // Findings sort by kind, which so keeps the order: the heading, and then each side.
  Findings warning;
  warning.add({"", subject.kind, subject.detail}, Tally::on(rank_));
  for (Subject& side : sides) {
    side.kind = std::string(warning.groups().size(), '+');
    warning.add(side, Tally::on(rank_));
  }
  pass_on(warning);
}

void Warnings::pass_on(const Findings& warning) {
  const auto& [heading, tally] = *warning.groups().begin();
  const Subject& first = std::next(warning.groups().begin())->first;
  if (!lines_heard_of_.insert({heading.call, first.call, "", line_of(first.stack)}).second) return;
  if (rank_ != 0) {
    if (is_sending_) mailbox_.send((rank_ - 1) / fan_in, warning.encode());
    return;
  }
  std::string text = fmt::format("plumb: {}: {} {}\n", heading.call, listed("rank", tally.ranks),
                                 printable(heading.detail));
  std::vector<Group> groups = with_sources(warning);
  for (auto& [side, unused] : std::span(groups).subspan(1)) {
    normalise(side.stack);
    text += side_lines(side);
  }
  print_report(text);
}

}  // namespace plumb::audit
