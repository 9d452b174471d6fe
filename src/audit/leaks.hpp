#pragma once

#include "src/audit/holdings.hpp"
#include "src/audit/report/suppressions.hpp"
#include "src/audit/report_file.hpp"

namespace plumb::audit {

// None for an empty path. Throws Fault::setting for a bad file.
std::vector<Suppression> suppressions_in(const std::string& path);

// Reports what the job's ranks still hold at finalize.
class LeakCheck {
 public:
  // Throws Fault::setting on rank 0 for a bad suppression file.
  LeakCheck(Device& device, const Clients& clients, const Holdings& holdings);

  void note_held() { findings_ = holdings_.held_since(0); }
  // Collective over the job.
  void report();
  // For a process that exits while MPI runs. Local, since the other ranks may be anywhere.
  void report_early_exit() const;

 private:
  bool leaks_are_errors() const { return device_.settings().text("PLUMB_LEAKS") == "error"; }

  Device& device_;
  const Clients& clients_;
  const Holdings& holdings_;
  pid_t process_;
  ReportFile json_file_;
  std::vector<Suppression> suppressions_;
  Findings findings_;
  bool has_reported_ = false;
};

}  // namespace plumb::audit
