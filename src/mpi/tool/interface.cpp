#include "src/mpi/tool/interface.hpp"

#include <algorithm>

namespace plumb::mpi {

namespace {

tool::State tool_state;

}  // namespace

tool::State& tool::state() { return tool_state; }

void tool::offer_text(char* buffer, int* length, std::string_view text) {
  if (!length) return;
  if (buffer && *length > 0) {
    text = text.substr(0, *length - 1);
    *std::copy(text.begin(), text.end(), buffer) = '\0';
  }
  *length = static_cast<int>(text.size()) + 1;
}

int api::T_init_thread(int required, int* provided) {
  if (required < MPI_THREAD_SINGLE || required > MPI_THREAD_MULTIPLE) return MPI_T_ERR_INVALID;
  ++tool::state().users;
  tool::offer(provided, required);
  return MPI_SUCCESS;
}

int api::T_finalize() {
  return tool::when_initialized([] {
    if (--tool::state().users == 0) {
      tool::state().controls.clear();
      tool::state().sessions.clear();
      tool::drop_registrations();
    }
    return MPI_SUCCESS;
  });
}

}  // namespace plumb::mpi
