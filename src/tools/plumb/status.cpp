#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "device/core/error.hpp"
#include "device/core/text.hpp"
#include "device/platform/clock.hpp"
#include "device/platform/module.hpp"
#include "src/audit/report/hang_report.hpp"
#include "src/audit/report/stacks.hpp"
#include "src/audit/report/wording.hpp"
#include "src/audit/status_page.hpp"
#include "src/tools/plumb/command.hpp"

namespace plumb::tool {
namespace {

struct RunningRank {
  pid_t process;
  audit::StatusPage page;
};
using RunningJob = std::map<int, RunningRank>;

std::vector<std::filesystem::path> entries_of(const std::string& folder) {
  std::vector<std::filesystem::path> paths;
  std::error_code error;
  for (std::filesystem::directory_iterator at(folder, error), end; !error && at != end;
       at.increment(error))
    paths.push_back(at->path());
  return paths;
}

// The last word of a line of /proc/PID/status; empty if there is none.
std::string fact_of(pid_t process, std::string_view name) {
  std::ifstream file(fmt::format("/proc/{}/status", process));
  for (std::string line; std::getline(file, line);)
    if (line.starts_with(name)) return line.substr(line.rfind('\t') + 1);
  return "";
}

bool is_or_descends_from(pid_t process, pid_t ancestor) {
  while (process > 0 && process != ancestor) process = std::atoi(fact_of(process, "PPid:").c_str());
  return process == ancestor;
}

// This user's, by their IDs.
std::map<uint32_t, RunningJob> running_jobs() {
  const std::string link = fmt::format("/memfd:{} ", audit::StatusPage::label);
  std::map<uint32_t, RunningJob> jobs;
  for (const std::filesystem::path& folder : entries_of("/proc")) {
    const pid_t process = std::atoi(folder.filename().c_str());
    if (process == 0) continue;
    for (const std::filesystem::path& descriptor : entries_of(folder / "fd")) {
      std::error_code error;
      if (!std::filesystem::read_symlink(descriptor, error).native().starts_with(link)) continue;
      std::optional<audit::StatusPage> page = audit::StatusPage::open(descriptor);
      // A rank's forked child has the descriptor too.
      if (!page || (page->owner().process != process &&
                    fact_of(process, "NSpid:") != std::to_string(page->owner().process)))
        continue;
      const audit::StatusPage::Owner owner = page->owner();
      jobs[owner.job].emplace(owner.rank, RunningRank{process, std::move(*page)});
    }
  }
  return jobs;
}

// The outermost of the frames that are Plumb's, if the thread is in one.
std::string call_in(const audit::Stack& machine) {
  const auto is_plumbs = [](const audit::Frame& frame) { return audit::is_in_plumb(frame.module); };
  const auto inner = std::ranges::find_if(machine, is_plumbs);
  if (inner == machine.end()) return "";
  audit::Stack frames(inner, std::find_if_not(inner, machine.end(), is_plumbs));
  audit::add_sources({&frames});
  for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame)
    if (frame->function.starts_with("MPI_") || frame->function.starts_with("PMPI_"))
      return frame->function.substr(frame->function.find('M'));
  return "Plumb";
}

audit::Subject place_of_silent(const RunningRank& rank) {
  const audit::StatusPage::Owner& owner = rank.page.owner();
  audit::Stack stack;
  std::string obstacle;
  try {
    const Module module(audit::symbols_module);
    const int error = module.function<audit::ReadStack>("plumb_read_stack")(
        rank.process, owner.process == rank.process ? owner.thread : rank.process, stack);
    if (error != 0) obstacle = std::strerror(error);
    if (error == EPERM) obstacle = "a debugger has it, or kernel.yama.ptrace_scope is not 0";
  } catch (const Error& error) {
    obstacle = printable(error.what());
  }
  if (!obstacle.empty())
    return {audit::hang_kind::running, "", ", or busy in it; no stack can be read: " + obstacle};
  std::string call = call_in(stack);
  // Whatever Plumb has called is its own business.
  if (!call.empty())
    stack.erase(stack.begin(),
                std::ranges::find_if(stack, audit::is_in_plumb, &audit::Frame::module));
  return {audit::hang_kind::running, std::move(call), "", audit::application_stack(stack)};
}

std::string status_of(RunningJob& job, int64_t patience) {
  // Longer than a waiting thread sleeps, so that all of a rank's are heard.
  constexpr int64_t round = 120'000'000;
  for (auto& [number, rank] : job) rank.page.ask();
  const int64_t end = now_nanoseconds() + patience;
  do sleep_for(round);
  while (now_nanoseconds() < end && !std::ranges::all_of(job, [](const auto& entry) {
           return entry.second.page.has_answer();
         }));

  audit::Findings findings;
  for (auto& [number, rank] : job) {
    const audit::Findings answers = rank.page.take_answers();
    findings.add(answers);
    if (answers.empty()) findings.add(place_of_silent(rank), audit::Tally::on(number));
  }
  const auto& [number, first] = *job.begin();
  const int size = first.page.owner().job_size;
  return fmt::format("plumb: a job of {}, whose rank {} is process {} ({})\n{}",
                     audit::counted(size, "rank"), number, first.process,
                     printable(fact_of(first.process, "Name:")),
                     audit::whereabouts(findings, size));
}

class Status : public Command {
  void declare(Flags& flags) override {
    flags.add(
        "pid", process_, 0, INT32_MAX,
        "A rank, its launcher, or any process above it; without it, all your jobs on this host");
    flags.add("--seconds", seconds_, 0, 3600,
              "How long a rank has to answer, before it is taken to be outside MPI");
  }

  int run() override {
    // It holds a descriptor for each rank.
    if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0) {
      limit.rlim_cur = limit.rlim_max;
      setrlimit(RLIMIT_NOFILE, &limit);
    }
    const auto chosen = static_cast<pid_t>(process_);
    bool has_found = false;
    for (auto& [id, job] : running_jobs()) {
      if (chosen != 0 && std::ranges::none_of(job, [&](const auto& entry) {
            return is_or_descends_from(entry.second.process, chosen);
          }))
        continue;
      has_found = true;
      fmt::print("{}", status_of(job, static_cast<int64_t>(seconds_ * 1e9)));
    }
    if (has_found) return 0;
    if (chosen == 0) fail(Fault::unavailable, "no job of yours is running MPI on this host");
    if (fact_of(chosen, "Name:").empty())
      fail(Fault::unavailable, "there is no process {}", chosen);
    fail(Fault::unavailable, "no rank of yours is running MPI in process {} or below it", chosen);
  }

  int64_t process_ = 0;
  double seconds_ = 0.5;
};

const Registration status_command("status", "Show where each rank of a running job is",
                                  make_command<Status>);

}  // namespace
}  // namespace plumb::tool
