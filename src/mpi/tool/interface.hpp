#pragma once

#include <map>
#include <string_view>

#include "src/mpi/tool/api.hpp"

// This folder is the tool interface, MPI_T, and the counts and scopes of <plumb/audit.h>.
namespace plumb::mpi::tool {

// A performance variable as one session sees it.
struct Gauge {
  int variable = 0;
  bool running = false;
  // A counter reads `counted`, plus what its source has gained over `mark` while it runs.
  uint64_t counted = 0;
  uint64_t mark = 0;
};

// Handles are serial numbers that are never used again, so a stale one is always recognised.
struct State {
  int users = 0;
  // Above any ABI's MPI_T_PVAR_ALL_HANDLES.
  uintptr_t last_handle = 16;
  std::map<ToolHandle, int> controls;
  std::map<ToolHandle, std::map<ToolHandle, Gauge>> sessions;

  ToolHandle new_handle() { return reinterpret_cast<ToolHandle>(++last_handle); }
};

State& state();

// Runs the body of a call that needs MPI_T_init_thread.
template <class Body>
int when_initialized(Body body) {
  return state().users == 0 ? MPI_T_ERR_NOT_INITIALIZED : body();
}

// For the one result of a call.
template <class T>
int give(T* result, T value) {
  if (!result) return MPI_T_ERR_INVALID;
  *result = value;
  return MPI_SUCCESS;
}

// For the results of a `get_info` call, any of which the caller may decline.
template <class T>
void offer(T* result, T value) {
  if (result) *result = value;
}
void offer_text(char* buffer, int* length, std::string_view text);

void drop_registrations();

int event_count();
int control_count();
int performance_count();

}  // namespace plumb::mpi::tool
