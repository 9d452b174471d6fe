#include "src/audit/leaks.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>

#include "device/core/text.hpp"
#include "device/platform/file_descriptor.hpp"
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

std::string json_path_of(Device& device) {
  std::string path = device.settings().text("PLUMB_LEAKS_JSON");
  if (path.empty()) return path;
  // The application may change its directory before finalize.
  char folder[PATH_MAX];
  if (path[0] != '/' && getcwd(folder, sizeof folder)) path = fmt::format("{}/{}", folder, path);
  // A spawned job inherits the setting.
  const Identity& identity = device.bootstrap().identity();
  return identity.parent_port.empty() ? path : fmt::format("{}.{}", path, identity.job->id());
}

// Says why if it fails.
bool write_json(const std::string& path, const std::string& json) {
  reserve_standard_descriptors();
  FILE* file = std::fopen(path.c_str(), "we");
  const bool written = file && std::fwrite(json.data(), 1, json.size(), file) == json.size();
  if (file && std::fclose(file) == 0 && written) return true;
  const int cause = errno;
  print_report(fmt::format("plumb: cannot write the leak report to {} (PLUMB_LEAKS_JSON): {}\n",
                           printable(path), std::strerror(cause)));
  return false;
}

}  // namespace

LeakTracker::LeakTracker(Device& device, const Clients& clients, CallSites& sites)
    : device_(device),
      clients_(clients),
      sites_(sites),
      growth_(device),
      growth_threshold_(device.settings().integer("PLUMB_LEAKS_GROWTH")),
      process_(getpid()),
      json_path_(json_path_of(device)) {
  const std::string& path = device.settings().text("PLUMB_LEAKS_SUPPRESSIONS");
  if (device.job_view().rank() == 0 && !path.empty()) {
    std::vector<std::string_view> kinds(held_kinds.begin(), held_kinds.end());
    kinds.emplace_back(unreceived_kind);
    suppressions_ = read_suppressions(path, kinds);
  }
}

void LeakTracker::acquired(HeldKind kind, uint32_t& chain) {
  const CallSites::Id site = sites_.current();
  Line& line = lines_[sites_.innermost(site) * held_kinds.size() + kind];
  if (spare_holds_ == 0) {
    holds_.emplace_back();
    spare_holds_ = static_cast<uint32_t>(holds_.size() - 1);
  }
  const uint32_t index = std::exchange(spare_holds_, holds_[spare_holds_].earlier);
  holds_[index] = {site, std::exchange(chain, index), &line};

  if (++line.live > growth_threshold_ && growth_threshold_ != 0 &&
      !std::exchange(line.warned, true))
    growth_.warn(subject_of(site, kind), growth_threshold_);
}

void LeakTracker::released(uint32_t& chain) {
  if (chain == 0) return;
  Hold& hold = holds_[chain];
  --hold.line->live;
  const uint32_t earlier = std::exchange(hold.earlier, spare_holds_);
  spare_holds_ = std::exchange(chain, earlier);
}

Subject LeakTracker::subject_of(CallSites::Id site, size_t kind) const {
  return {std::string(held_kinds[kind]), sites_.call(site), "", sites_.stack(site)};
}

void LeakTracker::note_held() {
  growth_.stop_sending();
  // By kind and site first, which is cheap: there may be millions.
  std::map<std::pair<size_t, CallSites::Id>, Tally> tallies;
  // What was made before MPI started has no chain, and may as well be freed after it ends.
  const auto count = [&](const Client::Held& held) {
    for (uint32_t chain = held.sites; chain != 0; chain = holds_[chain].earlier) {
      Tally& tally = tallies[{held.kind, holds_[chain].site}];
      tally.each = ++tally.count;
      tally.bytes += held.bytes;
      tally.add_example(held.name);
    }
  };
  for (Client* client : clients_) client->for_each_held(count);

  for (auto& [key, tally] : tallies) {
    tally.ranks = RankSet(device_.job_view().rank());
    findings_.add(subject_of(key.second, key.first), tally);
  }
}

void LeakTracker::report_open_sessions() const {
  if (device_.job_view().rank() != 0 || getpid() != process_) return;
  Findings sessions;
  for (Client* client : clients_)
    client->for_each_held([&](const Client::Held& held) {
      if (held.kind == held_session && held.sites != 0)
        sessions.add(subject_of(holds_[held.sites].site, held_session), Tally::on(0));
    });
  for (const auto& [subject, tally] : for_reading(with_sources(sessions)))
    print_report(fmt::format("plumb: no leak report: rank 0 exits with {} never finalized\n{}",
                             counted(tally.count, subject.kind),
                             stack_lines(subject.call + " in ", subject.stack)));
}

void LeakTracker::report() {
  add_unreceived_messages(device_, clients_, findings_);
  View& job = device_.job_view();
  Operation operation(job, Operation::nonblocking);
  device_.progress().run(merge_findings(Team(operation), findings_));
  if (job.rank() != 0) return;

  const LeakReport report(findings_, job.size(), suppressions_);
  print_report(report.text());
  const bool saved = json_path_.empty() || write_json(json_path_, report.json());
  if (device_.settings().text("PLUMB_LEAKS") != "error" || (report.is_clean() && saved)) return;
  if (!device_.bootstrap().set_job_status(1)) fail_at_exit();
}

}  // namespace plumb::audit
