#pragma once

#include "src/audit/call_sites.hpp"
#include "src/audit/growth.hpp"
#include "src/audit/report/suppressions.hpp"
#include "src/mpi/base/handles.hpp"
#include "src/mpi/memory/blocks.hpp"

namespace plumb::audit {

// Remembers where each live handle and memory block was made, and reports those left at finalize.
class LeakTracker final : mpi::HandleObserver, mpi::MemoryObserver {
 public:
  // Throws Fault::setting on rank 0 for a bad suppression file.
  LeakTracker(Device& device, CallSites& sites);
  ~LeakTracker();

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

  void published(mpi::Slot& slot) override;
  void retired(mpi::Slot& slot) override { drop_hold(slot.site); }
  void allocated(mpi::MemoryBlock& block) override;
  void freed(mpi::MemoryBlock& block) override { drop_hold(block.site); }

  void add_hold(uint32_t& chain, size_t kind);
  void drop_hold(uint32_t& chain);
  Subject subject_of(CallSites::Id site, size_t kind) const;

  Device& device_;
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
