#pragma once

#include <optional>

#include "src/audit/audit.hpp"

// This folder runs a device from start to finalize, with its audit, for whichever of MPI and the
// device's API the application uses.
namespace plumb {

// One rank of a job. Every call needs the lock.
class Instance {
 public:
  // Both must outlive it.
  Instance(Settings given, Bootstrap& bootstrap, Lock& lock)
      : settings(std::move(given)), device(settings, bootstrap, lock, ledger) {}

  // Collective over the job.
  void start(bool expects_threads = false);
  bool has_started() const { return audit.has_value(); }

  // A client takes part in finalize from now on. One that holds the instance open delays that.
  void attach(Client& client, bool holds_open);
  void detach(Client& client);
  // True if no client holds it open any more.
  bool let_go(Client& client);
  bool is_held_only_by(const Client& client) const {
    return holders_ == Clients{const_cast<Client*>(&client)};
  }
  // For a further world, beside MPI's.
  uint64_t next_world() { return ++worlds_; }

  // Collective over the job. The first half of `stop`, which ends with the audit's reports. It is
  // done once, and leaves the device whole.
  void report();
  // Collective over the job. Afterwards the ledger must read zero.
  void stop();
  // In place of that when the other ranks are gone.
  void abandon();

  const Settings settings;
  Ledger ledger;
  Device device;
  std::optional<audit::Audit> audit;

 private:
  void reclaim();
  void forget();

  Clients clients_;
  Clients holders_;
  uint64_t worlds_ = 0;
  bool has_reported_ = false;
};

}  // namespace plumb
