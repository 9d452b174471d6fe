#include "src/audit/audit.hpp"

#include <optional>

#include "src/audit/hangs.hpp"
#include "src/audit/leaks.hpp"
#include "src/audit/mismatches.hpp"
#include "src/audit/profile/profiler.hpp"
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
  std::optional<Profiler> profiler;
  std::optional<StatusAnswers> status;
};

Audit::Audit(Device& device, const Clients& clients, bool is_of_process)
    : device_(device), clients_(clients), parts_(std::make_unique<Parts>()) {
  const Settings& settings = device.settings();
  const bool leaks =
      settings.text("PLUMB_LEAKS") != "off" || !settings.text("PLUMB_LEAKS_JSON").empty();
  const bool is_strict = settings.text("PLUMB_CHECK") == "strict";
  const bool hangs = is_strict || settings.integer("PLUMB_HANG_SECONDS") != 0;
  const bool check = is_strict || settings.flag("PLUMB_CHECK");
  const bool checks_buffers = is_strict || sanitizer_misses_plumb();
  const bool records = !settings.text("PLUMB_RECORD").empty();
  const bool profiles = is_of_process && (settings.flag("PLUMB_PROFILE") ||
                                          !settings.text("PLUMB_PROFILE_HTML").empty() ||
                                          !settings.text("PLUMB_PROFILE_JSON").empty());
  hears_holdings_ = leaks || records || profiles;
  hears_collectives_ = check || hangs || records || checks_buffers || profiles;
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
  if (profiles) parts.profiler.emplace(device, parts.sites, checks());
  list_listeners();
  if (hangs) call_listeners_.push_back(&*parts.hangs);
  if (checks_buffers) call_listeners_.push_back(&*parts.checker);
  if (profiles) call_listeners_.push_back(&*parts.profiler);
  if (hangs || profiles || ((leaks || check) && PythonStacks::is_in_process())) hear_calls();
}

Audit::~Audit() {
  Events* self = this;
  call_listener.compare_exchange_strong(self, nullptr);
  device_.progress().observe_stalls(nullptr);
}

// The check and the profile may wait in a collective, so the others hear of it first.
void Audit::list_listeners() {
  listeners_.clear();
  if (parts_->holdings) listeners_.push_back(&*parts_->holdings);
  if (parts_->recorder) listeners_.push_back(&*parts_->recorder);
  if (parts_->hangs && !has_reported_) listeners_.push_back(&*parts_->hangs);
  if (parts_->checker) listeners_.push_back(&*parts_->checker);
  if (parts_->check) listeners_.push_back(&*parts_->check);
  if (parts_->profiler) listeners_.push_back(&*parts_->profiler);
  if (parts_->status) listeners_.push_back(&*parts_->status);
  const bool hears_stalls = (parts_->hangs && !has_reported_) || parts_->checker || parts_->status;
  device_.progress().observe_stalls(hears_stalls ? this : nullptr);
}

void Audit::hear_calls() {
  Events* nobody = nullptr;
  if (!call_listener.compare_exchange_strong(nobody, this) || !ApplicationCall::current()) return;
  const Unlocked unlocked(device_.lock());
  entering(*ApplicationCall::current());
}

Checks* Audit::checks() {
  if (parts_->profiler) return &*parts_->profiler;
  return parts_->checker ? &*parts_->checker : nullptr;
}

bool Audit::tracks_leaks() const { return parts_->leaks.has_value(); }

bool Audit::prints_reports() const { return parts_->leaks || parts_->profiler; }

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
  if (parts_->profiler) parts_->profiler->stop();
  if (parts_->warnings) parts_->warnings->stop_sending();
  if (parts_->hangs) parts_->hangs->note_finalize();
  if (parts_->leaks) parts_->leaks->note_held();
}

void Audit::report() {
  // Every rank has reached finalize, and rank 0 may now take a while over debug information.
  has_reported_ = true;
  list_listeners();
  if (parts_->recorder) parts_->recorder->save();
  if (parts_->profiler) parts_->profiler->report();
  if (parts_->leaks) parts_->leaks->report();
  parts_->recorder.reset();
  list_listeners();
}

void Audit::report_early_exit() const {
  if (parts_->leaks) parts_->leaks->report_early_exit();
}

void Audit::entering(const ApplicationCall& call) {
  if (PythonStacks::is_in_process() && !device_.lock().is_held_here()) parts_->sites.note_python();
  for (Events* listener : call_listeners_) listener->entering(call);
}

void Audit::leaving(const ApplicationCall& call) {
  for (Events* listener : call_listeners_) listener->leaving(call);
}

void Audit::profiling_switched() {
  for (Events* listener : call_listeners_) listener->profiling_switched();
}

// By index, since a listener may drop the lock, and another thread then change the list.
template <class Event, class... Arguments>
void Audit::tell_all(Event event, Arguments&... arguments) {
  for (size_t index = 0; index < listeners_.size(); ++index)
    (listeners_[index]->*event)(arguments...);
}

void Audit::stalled(int64_t nanoseconds) { tell_all(&Events::stalled, nanoseconds); }
void Audit::polled(uint64_t times) { tell_all(&Events::polled, times); }
void Audit::resumed() { tell_all(&Events::resumed); }
void Audit::acquired(HeldKind kind, uint32_t& sites) { tell_all(&Events::acquired, kind, sites); }
void Audit::released(uint32_t& sites) { tell_all(&Events::released, sites); }
void Audit::constructed(const Party& party) { tell_all(&Events::constructed, party); }
void Audit::freed(const void* owner) { tell_all(&Events::freed, owner); }
void Audit::using_file(const FileCall& call) { tell_all(&Events::using_file, call); }

void Audit::constructing(const Party& parent, Operation::Form form) {
  tell_all(&Events::constructing, parent, form);
}

void Audit::called(const CollectiveArguments& arguments, Operation::Form form) {
  tell_all(&Events::called, arguments, form);
}

Task Audit::admission(const Call& call) {
  return parts_->check ? parts_->check->admission(call) : Task();
}

void Audit::ended(const CollectiveArguments& arguments, Operation::Form form, Choice choice,
                  int64_t nanoseconds) {
  tell_all(&Events::ended, arguments, form, choice, nanoseconds);
}

}  // namespace plumb::audit
