#include "src/mpi/runtime/runtime.hpp"

#include "src/mpi/runtime/tool_events.hpp"

namespace plumb::mpi {

constinit Runtime* current_runtime = nullptr;
constinit Device* current_device = nullptr;
constinit Events* holding_events = nullptr;
constinit Events* collective_events = nullptr;
constinit ThreadUse thread_use;
constinit ToolEventListener* tool_event_listener = nullptr;

void demand_runtime() {
  if (finish_start) return finish_start();
  raise(MPI_ERR_OTHER, "called before MPI_Init or after MPI_Finalize");
}

}  // namespace plumb::mpi
