#include "tests/device/node_cost/counted_job.hpp"

#include "device/collective/dispatch.hpp"
#include "tests/device/node_cost/tally.hpp"

namespace plumb::test {
namespace {

Ref<const Job> job_on(const Machine& machine, bool knows_domains) {
  std::vector<int> domains;
  for (const Machine::Core& core : machine.cores)
    domains.push_back(knows_domains ? core.domain : 0);
  return make_ref<Job>(1, std::vector<int>(machine.ranks()), std::move(domains));
}

// With so much credit none is returned, so a call's packets do not depend on the calls before it.
Settings counting_settings() {
  return Settings().set("PLUMB_AREA_AFTER", "0").set("PLUMB_CREDIT_BYTES", "1G");
}

Task run_blocking(SimulatedRank& rank, Call call, Choice choice) {
  Operation operation(rank.world(), Operation::blocking);
  co_await run_collective(Team(operation), call, choice);
  operation.check();
}

}  // namespace

CountedJob::CountedJob(const Machine& machine, bool knows_domains)
    : machine_(machine),
      simulation_(job_on(machine, knows_domains), {.cross_process_copy = true, .node_areas = true},
                  counting_settings()) {
  simulation_.start();
}

CountedJob::~CountedJob() { simulation_.finalize(); }

Call CountedJob::call_on(int rank, Collective collective, size_t bytes,
                         const Reduction& reduction) {
  using enum Collective;
  if (bytes > in_.size()) in_.resize(bytes), out_.resize(bytes);
  const size_t each = bytes / machine_.ranks();
  const auto side = [&](const std::vector<std::byte>& memory, CollectiveSet one_block,
                        CollectiveSet root_alone) -> Blocks {
    if (rank != 0 && root_alone.has(collective)) return {};
    if (one_block.has(collective)) return Buffer(memory.data(), each);
    return {Buffer(memory.data(), bytes), vector_collectives.has(collective) ? 0 : each};
  };
  return {.collective = collective,
          .bytes = bytes,
          .in = collective == bcast ? Blocks() : side(in_, {gather, allgather}, scatter),
          .out = side(out_, {scatter, reduce_scatter_block}, {gather, reduce}),
          .reduction = reductions.has(collective) ? &reduction : nullptr};
}

std::vector<const Algorithm*> CountedJob::eligible(Collective collective, size_t bytes) {
  return simulation_.rank(0).world().algorithms()->eligible(call_on(0, collective, bytes, {}));
}

Choice CountedJob::chosen(Collective collective, size_t bytes) {
  return simulation_.rank(0).world().algorithms()->choose(call_on(0, collective, bytes, {}));
}

CountedJob::Result CountedJob::count(Collective collective, size_t bytes, Choice choice) {
  const auto memory_of = [&](int rank) {
    return simulation_.rank(rank).world().services().node_memory;
  };
  const auto area_bytes =
      static_cast<size_t>(machine_.ranks() * counting_settings().integer("PLUMB_AREA_BYTES"));
  Tally tally(machine_, {memory_of(0)->at(0), area_bytes});
  const auto run = [&](const Tally& reducer) {
    simulation_.run([&](SimulatedRank& rank) {
      const Reduction& reduction = reducer.reduction_for(rank.rank());
      return run_blocking(rank, call_on(rank.rank(), collective, bytes, reduction), choice);
    });
  };
  const auto observe = [&](Tally* observer) {
    simulation_.network().observe(observer);
    for (int rank = 0; rank < machine_.ranks(); ++rank)
      memory_of(rank)->observer = observer ? &observer->observer_for(rank) : nullptr;
  };
  if (choice.algorithm->uses_area()) run(Tally(machine_, {}));
  observe(&tally);
  run(tally);
  observe(nullptr);
  return {tally.counts(), tally.cost()};
}

}  // namespace plumb::test
