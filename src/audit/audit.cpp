#include "src/audit/audit.hpp"

#include <optional>

#include "src/audit/hangs.hpp"
#include "src/audit/leaks.hpp"
#include "src/audit/mismatches.hpp"
#include "src/audit/record/recorder/recorder.hpp"
#include "src/audit/report/leak_report.hpp"
#include "src/audit/status.hpp"
#include "src/audit/strict/checker.hpp"

namespace plumb::audit {

struct Audit::Parts {
  CallSites sites;
  std::optional<Warnings> warnings;
  std::optional<Holdings> holdings;
  std::optional<LeakCheck> leaks;
  std::optional<MismatchCheck> check;
  std::optional<Checker> checker;
  std::optional<HangWatch> hangs;
  std::optional<record::Recorder> recorder;
  std::optional<StatusAnswers> status;
};

Audit::Audit(Device& device, const Clients& clients)
    : device_(device), clients_(clients), parts_(std::make_unique<Parts>()) {
  const Settings& settings = device.settings();
  const bool leaks =
      settings.text("PLUMB_LEAKS") != "off" || !settings.text("PLUMB_LEAKS_JSON").empty();
  const bool is_strict = settings.text("PLUMB_CHECK") == "strict";
  const bool hangs = is_strict || settings.integer("PLUMB_HANG_SECONDS") != 0;
  const bool check = is_strict || settings.flag("PLUMB_CHECK");
  const bool checks_buffers = is_strict || sanitizer_misses_plumb();
  const bool records = !settings.text("PLUMB_RECORD").empty();
  hears_holdings_ = leaks || records;
  hears_collectives_ = check || hangs || records || checks_buffers;
  Parts& parts = *parts_;
  if (leaks || is_strict) parts.warnings.emplace(device);
  if (leaks) {
    parts.holdings.emplace(device.job_view().rank(), clients, parts.sites);
    parts.holdings->warn_of_growth(*parts.warnings, settings.integer("PLUMB_LEAKS_GROWTH"));
    parts.leaks.emplace(device, clients, *parts.holdings);
  }
  if (check) parts.check.emplace(device, parts.sites);
  if (checks_buffers)
    parts.checker.emplace(device, clients, parts.sites, is_strict ? &*parts.warnings : nullptr);
  if (hangs) parts.hangs.emplace(device, clients, parts.sites, is_strict);
  if (records) parts.recorder.emplace(device);
  list_listeners();
  if (hangs || ((leaks || check) && PythonStacks::is_in_process())) hear_calls();
}

Audit::~Audit() {
  CallListener* self = this;
  call_listener.compare_exchange_strong(self, nullptr);
  device_.progress().observe_stalls(nullptr);
}

// The check comes last, so that the others hear of a collective before it waits in one.
void Audit::list_listeners() {
  listeners_.clear();
  if (parts_->holdings) listeners_.push_back(&*parts_->holdings);
  if (parts_->recorder) listeners_.push_back(&*parts_->recorder);
  if (parts_->hangs && !has_reported_) listeners_.push_back(&parts_->hangs->witness());
  if (parts_->checker) listeners_.push_back(&*parts_->checker);
  if (parts_->check) listeners_.push_back(&*parts_->check);

  stall_observers_.clear();
  if (parts_->hangs && !has_reported_) stall_observers_.push_back(&*parts_->hangs);
  if (parts_->checker) stall_observers_.push_back(&*parts_->checker);
  if (parts_->status) stall_observers_.push_back(&*parts_->status);
  device_.progress().observe_stalls(stall_observers_.empty() ? nullptr : this);
}

void Audit::hear_calls() {
  CallListener* nobody = nullptr;
  if (!call_listener.compare_exchange_strong(nobody, this) || !ApplicationCall::current()) return;
  const Unlocked unlocked(device_.lock());
  entering(*ApplicationCall::current());
}

Checks* Audit::checks() { return parts_->checker ? &*parts_->checker : nullptr; }

bool Audit::tracks_leaks() const { return parts_->leaks.has_value(); }

void Audit::answer_on(StatusPage& page) {
  parts_->status.emplace(device_, clients_, parts_->sites, page);
  list_listeners();
}

uint64_t Audit::mark() {
  if (!parts_->holdings) {
    parts_->holdings.emplace(device_.job_view().rank(), clients_, parts_->sites);
    hears_holdings_ = true;
    list_listeners();
    if (PythonStacks::is_in_process()) hear_calls();
  }
  return parts_->holdings->mark();
}

std::pair<uint64_t, std::string> Audit::held_since(uint64_t mark) {
  const Findings held = parts_->holdings ? parts_->holdings->held_since(mark) : Findings();
  if (held.empty()) return {};
  const LeakReport report(held, 1,
                          suppressions_in(device_.settings().text("PLUMB_LEAKS_SUPPRESSIONS")));
  return {report.leaked(), leak_lines(report.groups, "")};
}

void Audit::note_held() {
  if (parts_->warnings) parts_->warnings->stop_sending();
  if (parts_->hangs) parts_->hangs->note_finalize();
  if (parts_->leaks) parts_->leaks->note_held();
}

void Audit::report() {
  // Every rank has reached finalize, and rank 0 may now take a while over debug information.
  has_reported_ = true;
  list_listeners();
  if (parts_->recorder) parts_->recorder->save();
  if (parts_->leaks) parts_->leaks->report();
  parts_->recorder.reset();
  list_listeners();
}

void Audit::report_early_exit() const {
  if (parts_->leaks) parts_->leaks->report_early_exit();
}

void Audit::entering(const ApplicationCall& call) {
  if (parts_->hangs) parts_->hangs->entering(call.name);
  if (PythonStacks::is_in_process() && !device_.lock().is_held_here()) parts_->sites.note_python();
  if (parts_->checker) parts_->checker->entering(call);
}

void Audit::stalled(int64_t nanoseconds) {
  for (size_t index = 0; index < stall_observers_.size(); ++index)
    stall_observers_[index]->stalled(nanoseconds);
}

void Audit::polled(uint64_t times) {
  for (size_t index = 0; index < stall_observers_.size(); ++index)
    stall_observers_[index]->polled(times);
}

void Audit::resumed() {
  for (StallObserver* observer : stall_observers_) observer->resumed();
}

void Audit::acquired(HeldKind kind, uint32_t& sites) {
  for (Events* listener : listeners_) listener->acquired(kind, sites);
}

void Audit::released(uint32_t& sites) {
  for (Events* listener : listeners_) listener->released(sites);
}

void Audit::constructing(const Party& parent, Operation::Form form) {
  for (Events* listener : listeners_) listener->constructing(parent, form);
}

void Audit::constructed(const Party& party) {
  for (Events* listener : listeners_) listener->constructed(party);
}

void Audit::freed(const void* owner) {
  for (Events* listener : listeners_) listener->freed(owner);
}

void Audit::called(const CollectiveArguments& arguments, Operation::Form form) {
  for (Events* listener : listeners_) listener->called(arguments, form);
}

Task Audit::admission(const Call& call) {
  return parts_->check ? parts_->check->admission(call) : Task();
}

void Audit::ended(const CollectiveArguments& arguments, Operation::Form form, Choice choice,
                  int64_t nanoseconds) {
  for (Events* listener : listeners_) listener->ended(arguments, form, choice, nanoseconds);
}

}  // namespace plumb::audit
