#pragma once

#include "device/geometry/device.hpp"
#include "src/events/checks.hpp"
#include "src/events/client.hpp"

// This folder watches an application for leaks, mismatched collectives and hangs, profiles it, and
// records its collectives. Each part listens to the same events, and one that is off hears nothing.
namespace plumb::audit {

class StatusPage;

class Audit final : public Events {
 public:
  // Collective over the job. Starts the parts that the settings ask for. A profile takes in the
  // calls of every thread, so only the device that `is_of_process` has one.
  Audit(Device& device, const Clients& clients, bool is_of_process);
  ~Audit();

  // Null where no part listens, so that a call pays one branch.
  Events* for_holdings() { return hears_holdings_ ? this : nullptr; }
  Events* for_collectives() { return hears_collectives_ ? this : nullptr; }
  Checks* checks();
  bool tracks_leaks() const;
  bool prints_reports() const;
  // From now on its waiting threads answer `plumb status`. The page must outlive it.
  void answer_on(StatusPage& page);

  // Names the present moment. From the first time on it hears holdings, whatever the settings.
  uint64_t mark();
  // How many things made since `mark` this rank holds, but for those suppressed, and their report.
  std::pair<uint64_t, std::string> held_since(uint64_t mark);

  // What the application holds now, it has leaked.
  void note_held();
  // Collective over the job, once all its messages have arrived.
  void report();
  // For a process that exits while MPI runs. Local, since the other ranks may be anywhere.
  void report_early_exit() const;

  void acquired(HeldKind kind, uint32_t& sites) override;
  void released(uint32_t& sites) override;
  void constructing(const Party& parent, Operation::Form form) override;
  void constructed(const Party& party) override;
  void freed(const void* owner) override;
  void called(const CollectiveArguments& arguments, Operation::Form form) override;
  Task admission(const Call& call) override;
  void ended(const CollectiveArguments& arguments, Operation::Form form, Choice choice,
             int64_t nanoseconds) override;

 private:
  struct Parts;
  void list_listeners();
  void hear_calls();
  template <class Event, class... Arguments>
  void tell_all(Event event, Arguments&... arguments);
  void entering(const ApplicationCall& call) override;
  void leaving(const ApplicationCall& call) override;
  void profiling_switched() override;
  void using_file(const FileCall& call) override;
  void stalled(int64_t nanoseconds) override;
  void polled(uint64_t times) override;
  void resumed() override;

  Device& device_;
  const Clients& clients_;
  std::unique_ptr<Parts> parts_;
  std::vector<Events*> listeners_;
  // Those of them that hear with no lock. It never changes.
  std::vector<Events*> call_listeners_;
  bool hears_holdings_ = false;
  bool hears_collectives_ = false;
  bool has_reported_ = false;
};

}  // namespace plumb::audit
