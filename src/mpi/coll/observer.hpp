#pragma once

#include "device/collective/table/metadata.hpp"
#include "src/mpi/coll/plan.hpp"

namespace plumb::mpi {

// Told, under the lock, about each collective that the application calls. While none is attached,
// a call pays one branch.
class CollectiveObserver {
 public:
  // The arguments have passed their local checks, and the call has not yet taken its place in the
  // communicator's order. This may communicate, and may raise to refuse the call; it should wait
  // for peers only in the blocking form. A persistent collective is announced once, at its init.
  virtual void called(const Plan& /*plan*/, Operation::Form /*form*/) {}
  // Awaited before each run sends anything, so a check that needs the peers can hold back a
  // nonblocking call too.
  virtual Task admission(const Plan& /*plan*/) { return {}; }
  // A call that makes a communicator from `parent`, and is collective over it, is starting.
  virtual void constructing(Comm& /*parent*/, Operation::Form /*form*/) {}
  // One run has ended on this rank. It may be called from the progress engine, so it must not wait.
  // There is no algorithm for a neighbourhood collective, or for one between two groups.
  virtual void ended(const Plan& /*plan*/, Operation::Form /*form*/, Choice /*choice*/,
                     int64_t /*nanoseconds*/) {}

  // Usually from an Extension's `start` and `stop`.
  void attach();
  void detach();

  static CollectiveObserver* first() { return first_; }
  CollectiveObserver* next() const { return next_; }

 protected:
  ~CollectiveObserver() = default;

 private:
  static inline CollectiveObserver* first_ = nullptr;
  CollectiveObserver* next_ = nullptr;
};

inline void announce_construction(Comm& parent, Operation::Form form) {
  for (auto* observer = CollectiveObserver::first(); observer; observer = observer->next())
    observer->constructing(parent, form);
}

}  // namespace plumb::mpi
