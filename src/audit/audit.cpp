// Starts the parts of the audit that the settings ask for. A part that is off observes nothing.

#include <optional>

#include "device/core/error.hpp"
#include "src/audit/hangs.hpp"
#include "src/audit/leaks.hpp"
#include "src/audit/mismatches.hpp"
#include "src/mpi/runtime/extension.hpp"
#include "src/mpi/runtime/runtime.hpp"

namespace plumb::audit {
namespace {

class Audit final : mpi::Extension {
 public:
  void report_open_sessions() const {
    if (parts_.leaks) parts_.leaks->report_open_sessions();
  }

 private:
  struct Parts {
    std::optional<CallSites> sites;
    std::optional<LeakTracker> leaks;
    std::optional<MismatchCheck> check;
    std::optional<HangWatch> hangs;
  };

  void start() override {
    Device& device = mpi::device();
    const Settings& settings = device.settings();
    const bool leaks =
        settings.text("PLUMB_LEAKS") != "off" || !settings.text("PLUMB_LEAKS_JSON").empty();
    const bool hangs = settings.integer("PLUMB_HANG_SECONDS") != 0;
    const bool check = settings.flag("PLUMB_CHECK");
    if (!leaks && !check && !hangs) return;
    CallSites& sites = parts_.sites.emplace();
    if (leaks) parts_.leaks.emplace(device, sites);
    if (check) parts_.check.emplace(device, sites);
    // Last, so that it hears of a collective before the check waits in it.
    if (hangs) parts_.hangs.emplace(device, sites);
  }

  void note_held() override {
    if (parts_.leaks) parts_.leaks->note_held();
  }

  void report() override {
    // Every rank has reached finalize, and rank 0 may now take a while over debug information.
    parts_.hangs.reset();
    if (parts_.leaks) parts_.leaks->report();
  }

  void stop() override {
    parts_.check.reset();
    parts_.leaks.reset();
    parts_.sites.reset();
  }

  Parts parts_;
} the_audit;

// Its priority puts it after the runtime's last chance to stop, in src/mpi/runtime/life.cpp.
[[gnu::destructor(102)]] void report_sessions_at_exit() { the_audit.report_open_sessions(); }

}  // namespace
}  // namespace plumb::audit
