#include "src/mpi/coll/forms.hpp"

#include "device/collective/dispatch.hpp"
#include "mpi/collectives.hpp"
#include "src/mpi/check/checks.hpp"
#include "src/mpi/coll/observed.hpp"
#include "src/mpi/coll/plain.hpp"
#include "src/mpi/comm/hints.hpp"
#include "src/mpi/request/request.hpp"

namespace plumb::mpi {
namespace {

[[gnu::noinline]] Choice choose_with_hints(const Plan& plan, const Info* own_hints) {
  Comm& comm = plan.comm();
  const AlgorithmTable& table = *comm.geometry().algorithms();
  const auto decide = [&](const HintedRules& hinted) {
    return deciding_rule(hinted.rules(), table.shape(), table.conditions(), plan.call());
  };
  if (own_hints) {
    const HintedRules hinted(*own_hints);
    if (const Rule* rule = decide(hinted)) return rule->choice();
  }
  if (comm.hints()) {
    Ref<const HintedRules>& cached = comm.collective_choices();
    if (!cached) cached = make_ref<HintedRules>(*comm.hints());
    if (const Rule* rule = decide(*cached)) return rule->choice();
  }
  return table.choose(plan.call());
}

// Chooses the algorithm, if the call has a choice, and tells the audit.
Choice accept(const Plan& plan, Operation::Form form, const Info* own_hints = nullptr) {
  const Comm& comm = plan.comm();
  const Collective collective = plan.call().collective;
  Choice choice;
  // An intercommunicator's barrier is that of both its groups together.
  if (static_cast<size_t>(collective) < tabled_collectives &&
      (!comm.sides() || collective == Collective::barrier)) [[likely]]
    choice = own_hints || comm.hints() ? choose_with_hints(plan, own_hints)
                                       : comm.geometry().algorithms()->choose(plan.call());
  if (form != Operation::blocking && choice.algorithm && choice.algorithm->uses_area())
    choice = comm.geometry().algorithms()->choose_without_area(plan.call());
  if (collective_events) [[unlikely]]
    collective_events->called(arguments_of(plan), form);
  return choice;
}

[[gnu::noinline]] Task task_without_choice(Operation& operation, const Plan& plan) {
  const Comm& comm = plan.comm();
  if (const Sides* sides = comm.sides())
    return run_between(Team(operation, sides->local_ranks, comm.rank()),
                       Team(operation, sides->remote_ranks, nobody), plan.call());
  const Topology& topology = *comm.topology();
  return run_with_neighbours(Team(operation), plan.call(), topology.sources(),
                             topology.destinations(), topology.type() == MPI_CART);
}

Task unobserved_task(Operation& operation, const Plan& plan, Choice choice) {
  if (!choice.algorithm) [[unlikely]]
    return task_without_choice(operation, plan);
  return run_collective(Team(operation), plan.call(), choice);
}

[[gnu::noinline]] Task observed_task(Team team, const Plan& plan, Choice choice) {
  return run_observed(team, *collective_events, arguments_of(plan), choice, [team, &plan, choice] {
    return unobserved_task(team.operation(), plan, choice);
  });
}

Task collective_task(Operation& operation, const Plan& plan, Choice choice) {
  if (collective_events) [[unlikely]]
    return observed_task(Team(operation), plan, choice);
  return unobserved_task(operation, plan, choice);
}

Task after_the_call(Team team, Task task) {
  co_await team.services().messenger.scheduler().next_round();
  co_await task;
}

class CollectiveRequest final : public TaskRequest {
 public:
  CollectiveRequest(Comm& comm, const Arguments& arguments, Operation::Form form, const Info* hints)
      : TaskRequest(&comm, form == Operation::persistent, comm.shard()),
        plan_(comm, arguments),
        choice_(accept(plan_, form, hints)),
        operation_(comm.geometry(), form) {
    weigh(plan_.call().bytes);
  }
  ~CollectiveRequest() override { TaskRequest::abandon(); }

  void restart() override {
    flaw_ = nullptr;
    hold_ = nullptr;
    if (active_checks) hold_ = active_checks->hold(arguments_of(plan_), site_);
    Task task = collective_task(operation_, plan_, choice_);
    if (shard().progress.prefers_to_leave(plan_.call().bytes))
      task = after_the_call(Team(operation_), std::move(task));
    const bool calls_application = plan_.op() && plan_.op()->which() == Operator::user;
    task.set_thread_rule(
        {.stays_in_shard = true, .needs_caller = calls_application && !thread_use.is_multiple});
    launch(std::move(task));
  }

  void report(Status* into) override {
    if (hold_) hold_->conclude();
    TaskRequest::report(into);
    try {
      operation_.check();
    } catch (...) {
      flaw_ = std::current_exception();
    }
    if (flaw_) std::rethrow_exception(flaw_);
  }

  void release() override { hold_ = nullptr; }
  void cancel() override { raise(MPI_ERR_REQUEST, "a collective operation cannot be cancelled"); }

 private:
  Plan plan_;
  Choice choice_;
  Operation operation_;
  std::exception_ptr flaw_;
  Site site_ = active_checks ? active_checks->site() : 0;
  Ref<BufferHold> hold_;
};

}  // namespace

void perform_collective(Comm& comm, const Arguments& arguments) {
  const Plan plan(comm, arguments);
  const Choice choice = accept(plan, Operation::blocking);
  Operation operation(comm.geometry(), Operation::blocking);
  if (choice.algorithm && !collective_events)
    run_collective_now(operation, plan.call(), choice);
  else
    comm.shard().progress.run(collective_task(operation, plan, choice));
  operation.check();
}

void start_collective(Comm& comm, RequestHandle& request, const Arguments& arguments) {
  request = MPI_REQUEST_NULL;
  if (arguments.collective == Collective::barrier) comm.had_nonblocking_barrier() = true;
  const auto made = make_request<CollectiveRequest>(comm.shard(), comm, arguments,
                                                    Operation::nonblocking, nullptr);
  made->restart();
  request = publish<Request>(*made);
}

void init_collective(Comm& comm, const Info* info, RequestHandle& request,
                     const Arguments& arguments) {
  request = MPI_REQUEST_NULL;
  request = publish<Request>(
      *make_request<CollectiveRequest>(comm.shard(), comm, arguments, Operation::persistent, info));
}

}  // namespace plumb::mpi

#include "mpi/collectives.inc"
