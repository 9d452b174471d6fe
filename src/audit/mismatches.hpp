#pragma once

#include <list>

#include "src/audit/call_sites.hpp"
#include "src/audit/claim.hpp"
#include "src/mpi/coll/observer.hpp"

namespace plumb::audit {

// Has the ranks compare each collective call before it moves any data, and ends the job where they
// disagree. A nonblocking call still returns at once; its operation starts after the comparison.
class MismatchCheck final : mpi::CollectiveObserver {
 public:
  MismatchCheck(Device& device, CallSites& sites);
  ~MismatchCheck();

 private:
  struct Comparison {
    Comparison(mpi::Comm& on, Claim own, CallSites::Id from, const mpi::Plan* of);

    Ref<mpi::Comm> comm;
    Claim claim;
    CallSites::Id site;
    const mpi::Plan* plan;
    // It and `comm` go as soon as the ranks have agreed, so that the communicator can be destroyed.
    std::optional<Operation> operation;
    Signal agreed;
    Task task;
  };

  void called(const mpi::Plan& plan, Operation::Form form) override;
  Task admission(const mpi::Plan& plan) override;
  void constructing(mpi::Comm& parent, Operation::Form form) override;

  void begin(mpi::Comm& comm, Claim claim, Operation::Form form, const mpi::Plan* plan);
  Task compare(Comparison& comparison);
  Task diagnose(Comparison& comparison, Claim::Dispute dispute);

  Device& device_;
  CallSites& sites_;
  // Those of nonblocking calls, oldest first.
  std::list<Comparison> under_way_;
};

}  // namespace plumb::audit
