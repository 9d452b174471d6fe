#include "src/audit/leaks.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "src/audit/parties.hpp"
#include "src/audit/report/leak_report.hpp"
#include "src/audit/report/merge.hpp"
#include "src/audit/report/wording.hpp"

namespace plumb::audit {
namespace {

// Under a launcher that cannot be told the job's status, rank 0 exits with it.
pid_t process_that_must_fail = 0;

void exit_with_failure(int status, void* /*unused*/) {
  if (status != 0) return;
  std::fflush(nullptr);
  _exit(1);
}

// A handler that is added while libraries are being finalised runs after all of them, and so after
// Fortran's has flushed its files.
[[gnu::destructor]] void add_last_exit_handler() {
  if (process_that_must_fail != 0 && process_that_must_fail == getpid())
    on_exit(exit_with_failure, nullptr);
}

void fail_at_exit() {
  process_that_must_fail = getpid();
  // The handler's code must stay, even if the application unloads MPI.
  Dl_info library{};
  if (dladdr(reinterpret_cast<void*>(&exit_with_failure), &library) == 0) return;
  if (void* handle = dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE))
    dlclose(handle);
}

}  // namespace

std::vector<Suppression> suppressions_in(const std::string& path) {
  if (path.empty()) return {};
  std::vector<std::string_view> kinds(held_kinds.begin(), held_kinds.end());
  kinds.emplace_back(unreceived_kind);
  return read_suppressions(path, kinds);
}

LeakCheck::LeakCheck(Device& device, const Clients& clients, const Holdings& holdings)
    : device_(device),
      clients_(clients),
      holdings_(holdings),
      process_(getpid()),
      json_file_(device, "PLUMB_LEAKS_JSON", "json") {
  if (device.job_view().rank() == 0)
    suppressions_ = suppressions_in(device.settings().text("PLUMB_LEAKS_SUPPRESSIONS"));
}

void LeakCheck::report_early_exit() const {
  if (device_.job_view().rank() != 0 || getpid() != process_ || has_reported_) return;
  const Findings held = holdings_.held_since(0);
  Findings sessions;
  for (const auto& [subject, tally] : held.groups())
    if (subject.kind == held_kinds[held_session]) sessions.add(subject, tally);
  std::string text;
  for (const auto& [subject, tally] : for_reading(with_sources(sessions)))
    text += fmt::format("plumb: no leak report: rank 0 exits with {} never finalized\n{}",
                        counted(tally.count, subject.kind),
                        stack_lines(subject.call + " in ", subject.stack));
  print_report(text.empty() ? "plumb: no leak report: rank 0 exits without finalizing\n" : text);
  if (leaks_are_errors()) on_exit(exit_with_failure, nullptr);
}

void LeakCheck::report() {
  add_unreceived_messages(device_, clients_, findings_);
  View& job = device_.job_view();
  Operation operation(job, Operation::nonblocking);
  device_.progress().run(merge_reports(Team(operation), findings_));
  has_reported_ = true;
  if (job.rank() != 0) return;

  LeakReport report(findings_, job.size(), suppressions_);
  report.command = own_command_line();
  print_report(report.text());
  const bool saved = !json_file_.is_wanted() || json_file_.write("the leak report", report.json());
  if (!leaks_are_errors() || (report.is_clean() && saved)) return;
  if (!device_.bootstrap().set_job_status(1)) fail_at_exit();
}

}  // namespace plumb::audit
