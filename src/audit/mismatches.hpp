#pragma once

#include <list>

#include "src/audit/claim.hpp"
#include "src/audit/stack/call_sites.hpp"

namespace plumb::audit {

// Has the ranks compare each collective call before it moves any data, and ends the job where they
// disagree. A nonblocking call still returns at once; its operation starts after the comparison.
class MismatchCheck final : public Events {
 public:
  MismatchCheck(Device& device, CallSites& sites) : device_(device), sites_(sites) {}

  void called(const CollectiveArguments& arguments, Operation::Form form) override;
  Task admission(const Call& call) override;
  void constructing(const Party& parent, Operation::Form form) override;

 private:
  struct Comparison {
    Comparison(const Party& on, Claim own, CallSites::Id from, const Call* of);

    std::string label;
    Claim claim;
    CallSites::Id site;
    const Call* call;
    // It goes as soon as the ranks have agreed, so that the communicator can be destroyed.
    std::optional<Operation> operation;
    Signal agreed;
    Task task;
  };

  void begin(const Party& party, Claim claim, Operation::Form form, const Call* call);
  Task compare(Comparison& comparison);
  Task diagnose(Comparison& comparison, Claim::Dispute dispute);

  Device& device_;
  CallSites& sites_;
  // Those of nonblocking calls, oldest first.
  std::list<Comparison> under_way_;
};

}  // namespace plumb::audit
