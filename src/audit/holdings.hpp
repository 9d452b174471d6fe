#pragma once

#include <mutex>

#include "src/audit/stack/call_sites.hpp"
#include "src/audit/warnings.hpp"
#include "src/events/client.hpp"

namespace plumb::audit {

// Remembers where and when each thing that the application holds was made.
class Holdings final : public Events {
 public:
  Holdings(int rank, const Clients& clients, CallSites& sites)
      : rank_(rank), clients_(clients), sites_(sites) {}

  // Of a line once more than `threshold` of the things that it made are held.
  void warn_of_growth(Warnings& warnings, uint64_t threshold) {
    warnings_ = &warnings;
    growth_threshold_ = threshold;
  }
  // Names the present moment.
  uint64_t mark() const { return next_serial_; }
  // What was made since `mark` and is still held.
  Findings held_since(uint64_t mark) const;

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
    uint64_t serial = 0;
  };

  void acquired(HeldKind kind, uint32_t& chain) override;
  void released(uint32_t& chain) override;

  int rank_;
  const Clients& clients_;
  CallSites& sites_;
  Warnings* warnings_ = nullptr;
  uint64_t growth_threshold_ = 0;

  // A mark may start it late, when threads in different shards run side by side.
  std::mutex mutex_;
  std::vector<Hold> holds_{1};
  uint32_t spare_holds_ = 0;
  uint64_t next_serial_ = 0;
  std::unordered_map<uint64_t, Line> lines_;
};

}  // namespace plumb::audit
