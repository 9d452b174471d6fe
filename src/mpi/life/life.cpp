#include "src/mpi/life/life.hpp"

#include <sched.h>

#include <cstdlib>

#include "device/collective/collectives.hpp"
#include "device/data/kernels.hpp"
#include "src/mpi/comm/comm.hpp"
#include "src/mpi/comm/party.hpp"
#include "src/mpi/dynamic/other_jobs.hpp"
#include "src/mpi/entry/entry.hpp"
#include "src/mpi/runtime/runtime.hpp"

namespace plumb::mpi {
namespace {

bool starting = false;
bool world_model_is_open = false;
// The process that stops the runtime when it exits; not its forked children.
pid_t stopping_process = 0;
bool exiting = false;

void start_once() {
  while (starting) {
    const Unlocked unlocked(library().lock);
    sched_yield();
  }
  if (current_runtime && current_runtime->world)
    return current_runtime->instance.attach(*current_runtime, true);
  if (current_runtime) raise(MPI_ERR_OTHER, "an earlier attempt to start MPI has failed");
  starting = true;
  try {
    start_runtime();
  } catch (...) {
    starting = false;
    finish_start = nullptr;
    throw;
  }
  starting = false;
  finish_start = nullptr;
}

bool has_open_session() { return library().handles.held(Kind::session) != 0; }

bool can_stop() { return current_runtime && current_runtime->world && !world_model_is_open; }

void stop_while_exiting() {
  if (Entry::current() || !(can_stop() || finish_start)) return;
  const Entry entry("exit", nullptr);
  try {
    if (finish_start && !await_background_start()) {
      // No rank has needed another.
      library().running = false;
      return;
    }
    if (finish_start) finish_start();
    mind_lost_jobs(false);
    stop_runtime();
  } catch (...) {
    abort_job(1, "while MPI ended at exit: " + current_failure().message);
  }
}

// A process that fails must not wait for the others, who may be waiting for it.
void stop_on_exit(int status, void*) {
  exiting = status == 0 && getpid() == stopping_process;
  if (exiting && !has_open_session()) stop_while_exiting();
}

// The application's own exit handlers have now had their chance to close a session, so one that is
// still open has leaked.
[[gnu::destructor]] void stop_despite_sessions() {
  if (exiting) stop_while_exiting();
}

void arrange_to_stop_on_exit() {
  if (stopping_process == 0 && on_exit(stop_on_exit, nullptr) != 0) throw std::bad_alloc();
  stopping_process = getpid();
}

bool any_rank_has_open_session() {
  int32_t open = has_open_session() ? 1 : 0;
  Operation operation(device().job_view(), Operation::nonblocking);
  run_blocking(all_reduce(Team(operation), &open, &open, 1,
                          *builtin_reduction(Operator::max, Element::int32)));
  return open != 0;
}

void close_predefined(Predefined<Kind::communicator> handle, Comm& comm) {
  comm.abandon();
  comm.set_error_handler(fatal_error_handler(), false);
  library().handles.unbind(handle.slot());
}

}  // namespace

void start_world_model(bool with_threads) {
  thread_use.is_multiple = with_threads;
  start_once();
  library().handles.bind(MPI_COMM_WORLD.slot(), runtime().world);
  library().handles.bind(MPI_COMM_SELF.slot(), runtime().self);
  world_model_is_open = true;
}

void end_world_model() {
  if (!has_open_session()) runtime().give_way();
  announce_construction(*runtime().world, Operation::blocking);
  mind_lost_jobs(false);
  if (any_rank_has_open_session())
    arrange_to_stop_on_exit();
  else
    stop_runtime();
  world_model_is_open = false;
  if (!current_runtime) return;
  mind_lost_jobs(true);
  close_predefined(MPI_COMM_SELF, *runtime().self);
  close_predefined(MPI_COMM_WORLD, *runtime().world);
}

void start_for_session() {
  thread_use.has_sessions = true;
  arrange_to_stop_on_exit();
  if (current_runtime || starting) return start_once();
  const Settings settings = Settings::from_environment();
  // Only a running audit can note where the session was made.
  if (settings.text("PLUMB_LEAKS") != "off" || !settings.text("PLUMB_LEAKS_JSON").empty())
    return start_once();
  library().running = true;
  finish_start = start_once;
  start_process_in_background(settings);
  if (!is_starting_in_background() && await_background_start()) start_once();
}

void end_of_session() {
  if (!current_runtime) return;
  // The process may now be away from MPI for long, and peers may be waiting for these packets.
  device().for_each_shard([](Shard& shard) {
    device().progress().wait_until([&] { return !shard.messenger.has_backlog(); });
  });
  if (!exiting || !can_stop() || has_open_session()) return;
  mind_lost_jobs(false);
  stop_runtime();
}

}  // namespace plumb::mpi
