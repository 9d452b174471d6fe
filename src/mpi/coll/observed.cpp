#include "src/mpi/coll/observed.hpp"

#include "src/mpi/check/checks.hpp"
#include "src/mpi/comm/party.hpp"

namespace plumb::mpi {
namespace {

Portion portion_in(const void* of, bool is_sent, int block) {
  const Plan& plan = *static_cast<const Plan*>(of);
  const auto [type, count] = is_sent ? plan.sent(block) : plan.received(block);
  return type ? portion_of(*type, count) : Portion();
}

}  // namespace

CollectiveArguments arguments_of(const Plan& plan) {
  const Topology* topology = plan.comm().topology();
  plan.comm().geometry();
  return {.party = party_of(plan.comm()),
          .call = plan.call(),
          .blocks_sent = plan.blocks_sent(),
          .blocks_received = plan.blocks_received(),
          .op_name = plan.op() ? plan.op()->name() : "",
          .sources = topology ? topology->sources() : std::span<const int>(),
          .destinations = topology ? topology->destinations() : std::span<const int>(),
          .plan = &plan,
          .portion_of = portion_in};
}

}  // namespace plumb::mpi
