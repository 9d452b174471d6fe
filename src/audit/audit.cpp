#include "src/audit/audit.hpp"

#include <optional>

#include "src/audit/hangs.hpp"
#include "src/audit/leaks.hpp"
#include "src/audit/mismatches.hpp"
#include "src/audit/record/recorder/recorder.hpp"

namespace plumb::audit {

struct Audit::Parts {
  CallSites sites;
  std::optional<LeakTracker> leaks;
  std::optional<MismatchCheck> check;
  std::optional<HangWatch> hangs;
  std::optional<record::Recorder> recorder;
};

Audit::Audit(Device& device, const Clients& clients) {
  const Settings& settings = device.settings();
  const bool leaks =
      settings.text("PLUMB_LEAKS") != "off" || !settings.text("PLUMB_LEAKS_JSON").empty();
  const bool hangs = settings.integer("PLUMB_HANG_SECONDS") != 0;
  const bool check = settings.flag("PLUMB_CHECK");
  const bool records = !settings.text("PLUMB_RECORD").empty();
  hears_holdings_ = leaks || records;
  hears_collectives_ = check || hangs || records;
  if (!hears_holdings_ && !hears_collectives_) return;
  parts_ = std::make_unique<Parts>();
  if (leaks) parts_->leaks.emplace(device, clients, parts_->sites);
  if (check) parts_->check.emplace(device, parts_->sites);
  if (hangs) parts_->hangs.emplace(device, clients, parts_->sites);
  if (records) parts_->recorder.emplace(device);
  list_listeners();
}

Audit::~Audit() = default;

// The check comes last, so that the others hear of a collective before it waits in one.
void Audit::list_listeners() {
  listeners_.clear();
  if (parts_->leaks) listeners_.push_back(&*parts_->leaks);
  if (parts_->recorder) listeners_.push_back(&*parts_->recorder);
  if (parts_->hangs) listeners_.push_back(&parts_->hangs->witness());
  if (parts_->check) listeners_.push_back(&*parts_->check);
}

bool Audit::tracks_leaks() const { return parts_ && parts_->leaks; }

void Audit::note_held() {
  if (tracks_leaks()) parts_->leaks->note_held();
}

void Audit::report() {
  if (!parts_) return;
  // Every rank has reached finalize, and rank 0 may now take a while over debug information.
  parts_->hangs.reset();
  list_listeners();
  if (parts_->recorder) parts_->recorder->save();
  if (parts_->leaks) parts_->leaks->report();
  parts_->recorder.reset();
  list_listeners();
}

void Audit::report_open_sessions() const {
  if (tracks_leaks()) parts_->leaks->report_open_sessions();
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
