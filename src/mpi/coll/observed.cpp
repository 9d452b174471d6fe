#include "src/mpi/coll/observed.hpp"

#include "src/mpi/comm/party.hpp"

namespace plumb::mpi {
namespace {

const Datatype& type_in(const Portion& portion) {
  return static_cast<const Datatype&>(*portion.type);
}

constexpr Portion::Typing datatype_typing{
    .signature =
        [](const Portion& portion) { return type_in(portion).signature(portion.count).value(); },
    .is_untyped =
        [](const Portion& portion) {
          return type_in(portion).basic() == &resolve<Datatype>(MPI_PACKED, "datatype");
        },
    .type_name =
        [](const Portion& portion) {
          const Datatype& type = type_in(portion);
          if (!type.name().empty()) return std::string(type.name());
          if (type.scalar())
            return fmt::format("a derived type of {} {}", type.scalars(), type.scalar()->name());
          return fmt::format("a mixed type of {} bytes", type.size());
        }};

Portion portion_in(const void* of, bool is_sent, int block) {
  const Plan& plan = *static_cast<const Plan*>(of);
  const auto [type, count] = is_sent ? plan.sent(block) : plan.received(block);
  if (!type) return {};
  const bool has_gaps = !Buffer(nullptr, count, type->layout()).is_contiguous();
  return {.typing = &datatype_typing,
          .count = count,
          .element_bytes = type->size(),
          .type = Ref<const Counted>(type),
          .layout = has_gaps ? &type->layout() : nullptr};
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
