#pragma once

#include "src/audit/call_sites.hpp"
#include "src/audit/growth.hpp"
#include "src/audit/report/suppressions.hpp"
#include "src/events/client.hpp"

namespace plumb::audit {

// Remembers where each thing that the application holds was made, and reports those left at
// finalize.
class LeakTracker final : public Events {
 public:
  // Throws Fault::setting on rank 0 for a bad suppression file.
  LeakTracker(Device& device, const Clients& clients, CallSites& sites);

  void note_held();
  // Collective over the job.
  void report();
  // For a process that exits while MPI runs. Local, since the other ranks may be anywhere.
  void report_open_sessions() const;

 private:
  // The live objects of one kind that one line made.
  struct Line {
    uint64_t live = 0;
    bool warned = false;
  };
  // One time that the application was given something. A handle that was given several times, as
  // by MPI_Comm_get_errhandler, has a chain of them; a free is taken to undo the latest.
  struct Hold {
    CallSites::Id site = 0;
    uint32_t earlier = 0;  // 0 ends a chain
    Line* line = nullptr;
  };

  void acquired(HeldKind kind, uint32_t& chain) override;
  void released(uint32_t& chain) override;
  Subject subject_of(CallSites::Id site, size_t kind) const;

  Device& device_;
  const Clients& clients_;
  CallSites& sites_;
  GrowthWarnings growth_;
  uint64_t growth_threshold_;
  pid_t process_;
  std::string json_path_;
  std::vector<Suppression> suppressions_;

  std::vector<Hold> holds_{1};
  uint32_t spare_holds_ = 0;
  std::unordered_map<uintptr_t, Line> lines_;
  Findings findings_;
};

}  // namespace plumb::audit
