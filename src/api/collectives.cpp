#include "src/api/choice.hpp"
#include "src/api/pending.hpp"
#include "src/api/plain.hpp"
#include "src/api/plan.hpp"

namespace plumb::api {
namespace {

// For errors and the audit's reports, in the order of the collectives.
constexpr const char* call_names[] = {
    "Call::barrier",        "Call::broadcast",      "Call::reduce",     "Call::all_reduce",
    "Call::reduce_scatter", "Call::reduce_scatter", "Call::scan",       "Call::exclusive_scan",
    "Call::gather",         "Call::gather",         "Call::scatter",    "Call::scatter",
    "Call::all_gather",     "Call::all_gather",     "Call::all_to_all", "Call::all_to_all",
    "Call::all_to_each"};
static_assert(std::size(call_names) == tabled_collectives &&
              tabled_collectives == v1::collective_count);

const char* name_of(const v1::Call& call) {
  return call_names[static_cast<size_t>(Internals::collective(call))];
}

Task task_for(Operation& operation, const Plan& plan, Choice choice, Events* events,
              const Party& party) {
  const auto make = [team = Team(operation), &plan, choice] {
    return run_collective(team, plan.call(), choice);
  };
  return events ? run_observed(Team(operation), *events, plan.arguments(party), choice, make)
                : make();
}

[[gnu::noinline]] void run_by_plan(const HeldGeometry& held, const v1::Call& given) {
  Plan plan(held, given);
  Events* events = held.holder->collective_events;
  const Choice choice =
      choose_for(held, plan.call(), Operation::blocking, Internals::algorithm(given));
  Progress& progress = held.holder->waiting();
  const Party party = held.party();
  if (events) events->called(plan.arguments(party), Operation::blocking);
  Operation operation(*party.geometry, Operation::blocking);
  if (events)
    progress.run(task_for(operation, plan, choice, events, party));
  else
    run_collective_now(operation, plan.call(), choice);
  operation.check();
  plan.check();
}

template <bool (*run_plain)(Geometry&, const v1::Call&)>
[[gnu::noinline]] void run_with(const std::unique_ptr<HeldGeometry>& state, const v1::Call& given,
                                From from) {
  enter(
      state, from, [&](const HeldGeometry& held) __attribute__((flatten, always_inline)) {
        if (!held.is_plain || !Internals::algorithm(given).empty() ||
            !run_plain(*held.geometry, given)) [[unlikely]]
          run_by_plan(held, given);
      });
}

bool is_never_plain(Geometry&, const v1::Call&) { return false; }

[[gnu::always_inline]] inline void run_now(const std::unique_ptr<HeldGeometry>& state,
                                           const v1::Call& given, From from) {
  if (!Internals::fields(given)) return run_with<plain::barrier>(state, given, from);
  using enum v1::Collective;
  const v1::Collective collective = Internals::collective(given);
  if (collective == allreduce) return run_with<plain::all_reduce>(state, given, from);
  if (collective == bcast) return run_with<plain::broadcast>(state, given, from);
  if (collective == allgather || collective == alltoall)
    return run_with<plain::exchange>(state, given, from);
  run_with<is_never_plain>(state, given, from);
}

class CollectiveRequest final : public Pending {
 public:
  CollectiveRequest(const HeldGeometry& held, const v1::Call& given, Operation::Form form)
      : Pending(held.holder, name_of(given), form == Operation::persistent),
        party_(held.party()),
        plan_(std::in_place, held, given),
        choice_(choose_for(held, plan_->call(), form, Internals::algorithm(given))) {
    if (Events* events = holder->collective_events) {
      events->called(plan_->arguments(party_), form);
      label_ = party_.label();
    }
    operation_.emplace(*party_.geometry, form);
  }

  Need need() const override { return Need::all_members; }
  void describe(Awaited& awaited) const override {
    ++awaited.others;
    awaited.add_object(party_.owner, [&] { return label_; });
  }

 private:
  Task work() override {
    Task task = run();
    task.set_thread_rule({.needs_caller = plan_->calls_application()});
    return task;
  }
  void leave() override {
    operation_->view().services().progress.leave_work(Progress::chain_of_steps);
  }
  Task run() {
    co_await task_for(*operation_, *plan_, choice_, holder->collective_events, party_);
    operation_->check();
    plan_->check();
  }
  void release() override {
    operation_.reset();
    plan_.reset();
  }

  // Its owner may be gone, and is only ever compared.
  Party party_;
  std::string label_;
  std::optional<Plan> plan_;
  Choice choice_;
  std::optional<Operation> operation_;
};

v1::Request request_for(const std::unique_ptr<HeldGeometry>& state, const v1::Call& given,
                        Operation::Form form, From from) {
  return enter(state, from, [&](const HeldGeometry& held) {
    return hand_over(make_ref<CollectiveRequest>(held, given, form), form != Operation::persistent);
  });
}

}  // namespace
}  // namespace plumb::api

namespace plumb::v1 {

void Geometry::run(const Call& call) { api::run_now(state_, call, PLUMB_FROM(api::name_of(call))); }

Request Geometry::start(const Call& call) {
  return api::request_for(state_, call, Operation::nonblocking, PLUMB_FROM(api::name_of(call)));
}

Request Geometry::prepare(const Call& call) {
  return api::request_for(state_, call, Operation::persistent, PLUMB_FROM(api::name_of(call)));
}

Query Geometry::query(const Call& call) const {
  return api::enter(state_, PLUMB_FROM("Geometry::query"), [&](const State& held) {
    const api::Plan plan(held, call);
    const plumb::Call& planned = plan.call();
    return Query{Internals::collective(call), planned.bytes, planned.in_place,
                 !planned.reduction || planned.reduction->commutative};
  });
}

void Geometry::barrier() { api::run_now(state_, Call::barrier(), PLUMB_FROM("Geometry::barrier")); }

void Geometry::broadcast(std::span<std::byte> data, int root) {
  api::run_now(state_, Call::broadcast(data, root), PLUMB_FROM("Geometry::broadcast"));
}

void Geometry::all_gather(std::span<const std::byte> mine, std::span<std::byte> all) {
  if (all.size() > mine.size() * size())
    api::refuse("Geometry::all_gather", "`all` is longer than `mine` from each rank");
  api::run_now(state_, Call::all_gather(mine, all), PLUMB_FROM("Geometry::all_gather"));
}

void Geometry::all_reduce(std::span<double> values, Combine how) {
  api::run_now(state_, Call::all_reduce(values, values, how), PLUMB_FROM("Geometry::all_reduce"));
}

void Geometry::all_reduce(std::span<int64_t> values, Combine how) {
  api::run_now(state_, Call::all_reduce(values, values, how), PLUMB_FROM("Geometry::all_reduce"));
}

}  // namespace plumb::v1
