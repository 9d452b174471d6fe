#include "src/mpi/runtime/runtime.hpp"

#include <sys/uio.h>

#include <atomic>
#include <csignal>
#include <cstdio>

#include "device/bootstrap/first_cause.hpp"
#include "device/collective/collectives.hpp"
#include "src/mpi/comm/comm.hpp"
#include "src/mpi/runtime/extension.hpp"

namespace plumb::mpi {
namespace {

// It is opened first and outlives a failed start, so that the error can end the job in good order.
std::unique_ptr<Bootstrap> current_bootstrap;

Ref<Comm> make_predefined(OwnedGeometry geometry, std::string_view name) {
  Ref<Comm> comm = make_ref<Comm>(std::move(geometry), fatal_error_handler());
  comm->set_name(name);
  return comm;
}

void drop_predefined(MPI_Comm handle, Ref<Comm>& comm) {
  comm->abandon();
  library().handles.unbind(handle);
  comm = nullptr;
}

// Leaked operations are still under way, and to reclaim one frees its memory and closes its keys.
// On return no rank is touching another's memory, or will again.
void end_direct_copies(Device& device) {
  device.services().cross_process_copy = false;
  device.messenger().stop_direct_copies();
  device.progress().wait_until([&] { return !device.messenger().has_direct_copies(); });
  Operation operation(device.job_view(), Operation::nonblocking);
  run_blocking(barrier(Team(operation)));
}

// Work first, then what it uses. Info objects and error handlers may be used after MPI_Finalize,
// and so stay until the library is unloaded.
void reclaim_handles() {
  for (const Kind kind :
       {Kind::request, Kind::message, Kind::file, Kind::window, Kind::communicator, Kind::group,
        Kind::datatype, Kind::op, Kind::keyval, Kind::session})
    library().handles.reclaim(kind);
}

// To tell the launcher takes locks of the C library and of PMIx. The code that a signal handler
// interrupted may hold one, as may a thread that is blocked in a read.
void exit_soon_in_any_case(int status) {
  constexpr unsigned seconds_to_tell_launcher = 3;
  static std::atomic<int> exit_status;
  exit_status = status;
  std::signal(SIGALRM, [](int) { _exit(exit_status); });
  alarm(seconds_to_tell_launcher);
  sigset_t alarm_only;
  sigemptyset(&alarm_only);
  sigaddset(&alarm_only, SIGALRM);
  pthread_sigmask(SIG_UNBLOCK, &alarm_only, nullptr);
}

}  // namespace

Runtime* current_runtime = nullptr;

Runtime::Runtime()
    : settings(Settings::from_environment()),
      bootstrap(current_bootstrap.get()),
      device(settings, *bootstrap, library().lock, ledger) {}

void reject_without_runtime() {
  raise(MPI_ERR_OTHER, "called before MPI_Init or after MPI_Finalize");
}

void start_runtime() try {
  if (!current_bootstrap) current_bootstrap = open_bootstrap(Settings::from_launcher());
  current_bootstrap->set_active(true);
  library().running = true;
  current_runtime = new Runtime;
  Runtime& state = *current_runtime;
  if (state.bootstrap->identity().rank == 0)
    for (const std::string& line : Settings::unknown_in_environment()) say(line);

  state.device.open_transports();
  OwnedGeometry world;
  OwnedGeometry self;
  run_blocking(state.device.start(world, self));
  state.world = make_predefined(std::move(world), "MPI_COMM_WORLD");
  state.self = make_predefined(std::move(self), "MPI_COMM_SELF");
  Extension::run_all(&Extension::start);
  Extension::run_all(&Extension::greet);
} catch (const Error& error) {
  // Ranks mostly share their settings, so rank 0 is left to speak for all.
  if (error.fault() == Fault::setting && current_bootstrap &&
      current_bootstrap->identity().rank != 0)
    wait_for_first_cause();
  throw;
}

void stop_runtime() {
  Runtime& state = runtime();
  Extension::run_all(&Extension::give_way);
  Extension::run_all(&Extension::note_held);
  Extension::run_all(&Extension::finish_work);
  run_blocking(state.device.quiesce());
  Extension::run_all(&Extension::report);

  end_direct_copies(state.device);
  reclaim_handles();
  Extension::run_all(&Extension::stop);
  drop_predefined(MPI_COMM_SELF, state.self);
  drop_predefined(MPI_COMM_WORLD, state.world);
  run_blocking(state.device.stop());
  state.device.close();
  if (!state.ledger.is_zero())
    say(fmt::format("bug in Plumb, not in your program: finalize left {}",
                    state.ledger.describe()));

  state.bootstrap->set_active(false);
  delete current_runtime;
  current_runtime = nullptr;
  current_bootstrap.reset();
  library().running = false;
}

// It must work with no memory left, and write the line in one piece.
void say(std::string_view message) {
  char prefix[40] = "plumb: ";
  if (current_bootstrap)
    std::snprintf(prefix, sizeof prefix, "plumb: rank %d: ", current_bootstrap->identity().rank);
  char newline = '\n';
  const iovec parts[] = {{prefix, std::strlen(prefix)},
                         {const_cast<char*>(message.data()), message.size()},
                         {&newline, 1}};
  [[maybe_unused]] const ssize_t written = writev(STDERR_FILENO, parts, 3);
}

void abort_job(int status, std::string_view message) {
  std::fflush(stdout);
  say(message);
  exit_soon_in_any_case(status);
  if (current_bootstrap) current_bootstrap->abort(status);
  _exit(status);
}

}  // namespace plumb::mpi
