#include "src/audit/growth.hpp"

#include <fmt/core.h>

#include "src/audit/report/wording.hpp"

namespace plumb::audit {

GrowthWarnings::GrowthWarnings(Device& device)
    : rank_(device.job_view().rank()), mailbox_(device, Mailbox::growth) {
  if (int64_t{rank_} * fan_in + 1 >= device.job_view().size()) return;
  mailbox_.listen([this](int, std::string_view note) {
    Findings warning;
    warning.add_encoded(note);
    pass_on(warning);
  });
}

void GrowthWarnings::warn(const Subject& subject, uint64_t threshold) {
  Findings warning;
  warning.add(subject, Tally::on(rank_, threshold));
  pass_on(warning);
}

void GrowthWarnings::pass_on(const Findings& warning) {
  Subject line = warning.groups().begin()->first;
  if (line.stack.size() > 1) line.stack.resize(1);
  if (!lines_heard_of_.insert(line).second) return;
  if (rank_ != 0) {
    if (is_sending_) mailbox_.send((rank_ - 1) / fan_in, warning.encode());
    return;
  }
  for (const auto& [subject, tally] : for_reading(with_sources(warning)))
    print_report(fmt::format("plumb: growth: {} holds more than {} from one line\n{}",
                             listed("rank", tally.ranks), counted(tally.count, subject.kind),
                             stack_lines(subject.call + " in ", subject.stack)));
}

}  // namespace plumb::audit
