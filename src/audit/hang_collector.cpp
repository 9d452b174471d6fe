#include "src/audit/hang_collector.hpp"

#include "device/platform/clock.hpp"
#include "src/audit/report/hang_report.hpp"
#include "src/audit/report/wording.hpp"

namespace plumb::audit {
namespace {

constexpr int64_t receipt_patience = 2'000'000'000;
// The report is printed when no node has added to it for this long.
constexpr int64_t collecting_time = 1'000'000'000;
// An offer that comes earlier in a wait has lain here since before it, and its node has given up.
constexpr int64_t stale_offer_time = 200'000'000;

}  // namespace

HangCollector::HangCollector(Device& device, bool is_one_node)
    : device_(device),
      job_size_(device.job_view().size()),
      seconds_(device.settings().integer("PLUMB_HANG_SECONDS")),
      ends_job_(device.settings().flag("PLUMB_HANG_END")),
      is_one_node_(is_one_node),
      offers_(device, Mailbox::waits),
      receipts_(device, Mailbox::waits_taken) {
  if (is_one_node) return;
  receipts_.listen([this](int, std::string_view) { offered_ = {}; });
  const int rank = device.job_view().rank();
  if (rank == 0 || rank == job_size_ - 1)
    offers_.listen([this](int from, std::string_view note) { take(from, note); });
}

void HangCollector::submit(Findings findings, int64_t now) {
  offered_ = std::move(findings);
  if (is_one_node_) return print(offered_);
  offer(0, now);
}

void HangCollector::offer(int rank, int64_t now) {
  offered_to_ = rank;
  receipt_due_ = now + receipt_patience;
  offers_.send(rank, offered_.encode());
}

void HangCollector::take(int from, std::string_view note) {
  const int64_t now = now_nanoseconds();
  if (waiting_since_ == 0 || now - waiting_since_ < stale_offer_time) return;
  taken_.add_encoded(note);
  print_due_ = now + collecting_time;
  receipts_.send(from, {});
}

void HangCollector::tick(int64_t now, int64_t waiting_since) {
  waiting_since_ = waiting_since;
  if (now >= print_due_) print(taken_);
  if (offered_.empty() || now < receipt_due_) return;
  if (offered_to_ == 0)
    offer(job_size_ - 1, now);
  else
    print(offered_);
}

void HangCollector::flush() {
  waiting_since_ = 0;
  print(taken_);
  print(offered_);
}

void HangCollector::print(Findings& findings) const {
  if (findings.empty()) return;
  print_report(slow_report(std::exchange(findings, {}), seconds_, job_size_, ends_job_));
  if (ends_job_) device_.bootstrap().abort_after_report();
}

}  // namespace plumb::audit
