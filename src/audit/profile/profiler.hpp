#pragma once

#include "src/audit/profile/visits.hpp"
#include "src/audit/report_file.hpp"
#include "src/events/checks.hpp"

// This folder is `--profile`: where a rank's time in MPI goes, and for whom it waits.
namespace plumb::audit {

// Turns what the application does into activities of its calls. It stands before the checks, if
// there are any, since only whoever carries out a transfer sees which call ends it.
class Profiler final : public Events, public Checks {
 public:
  // Collective over the job. `checks` may be null.
  Profiler(Device& device, CallSites& sites, Checks* checks);
  ~Profiler();

  // Finalize has begun.
  void stop() { visits_.stop(); }
  // Collective over the job.
  void report();

 private:
  class Hold;
  // The groups of a window's epochs that MPI_Win_post and MPI_Win_start have opened.
  struct Groups {
    std::vector<int> origins;
    std::vector<int> targets;
  };

  void entering(const ApplicationCall& call) override;
  void leaving(const ApplicationCall& call) override;
  void profiling_switched() override;
  void acquired(HeldKind kind, uint32_t& sites) override;
  void released(uint32_t& sites) override;
  void constructing(const Party& parent, Operation::Form form) override;
  void constructed(const Party& party) override;
  void called(const CollectiveArguments& arguments, Operation::Form form) override;
  void ended(const CollectiveArguments& arguments, Operation::Form form, Choice choice,
             int64_t nanoseconds) override;
  void using_file(const FileCall& call) override;
  void matched(ProcessId sender, const Envelope& envelope) override;

  Site site() override;
  Ref<CheckedTransfer> send(MessageEnd end, SendKind kind) override;
  void announce(const MessageEnd& end) override;
  Ref<CheckedTransfer> receive(MessageEnd end, ClaimedMessage claimed) override;
  const Message* probe(const Party& party, const Envelope& pattern) override;
  Ref<BufferHold> hold(const CollectiveArguments& arguments, Site site) override;
  Ref<BufferHold> hold(const Partitions& partitions) override;
  Ref<BufferHold> accessing(const WindowAccess& access) override;
  void synchronizing(const WindowSync& sync) override;
  void synchronized(const WindowSync& sync) override;
  void limit_threads(Threads threads, const char* level_name) override;

  // Each gives what the call that ends it will have spent its time on.
  Activity begin_meeting(const Party& party, Row& row, Visits::Manner manner, bool is_root = false);
  void begin_collective(const CollectiveArguments& arguments, Row& row, bool is_blocking,
                        std::vector<Activity>& into);
  void count_bytes(const CollectiveArguments& arguments, Row& row);
  void await_group(const std::vector<int>& ranks, Row& row, PartyState& state);

  Device& device_;
  CallSites& sites_;
  Checks* checks_;
  ReportFile html_file_;
  ReportFile json_file_;
  Visits visits_;
  // The nonblocking and persistent collectives that are running.
  std::unordered_map<const Call*, Hold*> holds_;
  // Requests that have no hold or transfer, by the word that `acquired` was given.
  std::unordered_map<const uint32_t*, Activity> requests_;
  std::unordered_map<const void*, Groups> windows_;
};

}  // namespace plumb::audit
