#include <pthread.h>

#include <atomic>
#include <cstdio>

#include "src/mpi/check/checks.hpp"
#include "src/mpi/comm/comm.hpp"
#include "src/mpi/life/api.hpp"
#include "src/mpi/life/life.hpp"
#include "src/mpi/runtime/runtime.hpp"
#include "version.hpp"

namespace plumb::mpi::api {
namespace {

enum class Phase { fresh, initialized, finalizing, finalized };

// The queries below take no lock.
std::atomic<Phase> phase = Phase::fresh;
std::atomic<int> thread_level = MPI_THREAD_SINGLE;
pthread_t main_thread;

}  // namespace

void Init(int* argc, char*** argv) {
  int provided = 0;
  Init_thread(argc, argv, MPI_THREAD_SINGLE, provided);
}

void Init_thread(int*, char***, int required, int& provided) {
  if (phase != Phase::fresh) raise(MPI_ERR_OTHER, "MPI has been initialized before");
  if (required < MPI_THREAD_SINGLE || required > MPI_THREAD_MULTIPLE)
    raise(MPI_ERR_ARG, "required is {}, which is no thread level", required);
  start_world_model(required == MPI_THREAD_MULTIPLE);
  provided = thread_level = required;
  main_thread = pthread_self();
  if (active_checks) check::thread_level(required);
  phase = Phase::initialized;
}

void Finalize() {
  if (phase != Phase::initialized)
    raise(MPI_ERR_OTHER, "called {}", phase == Phase::fresh ? "before MPI_Init" : "twice");
  phase = Phase::finalizing;
  for (Comm* comm : {runtime().self.get(), runtime().world.get()}) {
    try {
      comm->attributes().delete_all(*comm);
    } catch (const Failure& callback_failure) {
      say(fmt::format("MPI_Finalize: {}: {}", comm->name(), callback_failure.message));
    }
  }
  end_world_model();
  phase = Phase::finalized;
}

void Initialized(int& flag) { flag = phase != Phase::fresh; }
void Finalized(int& flag) { flag = phase == Phase::finalized; }
void Query_thread(int& provided) { provided = thread_level; }

void Is_thread_main(int& flag) {
  flag = phase != Phase::fresh && pthread_equal(main_thread, pthread_self());
}

void Abort(CommHandle, int errorcode) {
  // A status keeps only 8 bits, and a failure must not read as success.
  const int status = errorcode != 0 && errorcode % 256 == 0 ? 1 : errorcode;
  char message[64];
  std::snprintf(message, sizeof message, "MPI_Abort was called with code %d", errorcode);
  abort_job(status, message);
}

void Get_version(const Front& front, int& version, int& subversion) {
  version = static_cast<int>(front.version);
  subversion = static_cast<int>(front.subversion);
}

void Get_library_version(const Front& front, char& version, int& resultlen) {
  resultlen = std::snprintf(&version, front.max_library_version_string,
                            "Plumb %s, with the ABI of %s", plumb_version, front.name);
}

void Get_processor_name(const Front& front, char& name, int& resultlen) {
  char host[HOST_NAME_MAX + 1] = {};
  gethostname(host, sizeof host - 1);
  resultlen = std::snprintf(&name, front.max_processor_name, "%s", host);
}

}  // namespace plumb::mpi::api
