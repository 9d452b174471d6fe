#pragma once

#include "src/mpi/check/checks.hpp"
#include "src/mpi/request/request.hpp"
#include "src/mpi/window/access.hpp"
#include "src/mpi/window/window.hpp"

// One-sided calls under the checks.
namespace plumb::mpi::check {

// The access has been admitted, and is about to start. A comparand is that of a compare-and-swap.
[[gnu::cold]] void access(Window& window, const Access& access, const Buffer& comparand = {});
// For the call that this thread has just told `access` of, if it has.
[[gnu::cold]] Ref<TaskRequest> request_for_access(Window& window);

struct Sync {
  WindowSync::Kind kind;
  int target = WindowSync::all;
  int assertion = 0;
  const std::vector<int>* group = nullptr;
};
[[gnu::cold]] WindowSync begin_sync(Window& window, const Sync& sync);

// Runs the work of a call that synchronizes.
template <class Work>
[[gnu::always_inline]] inline void synchronize(Window& window, const Sync& sync, Work work) {
  if (!active_checks) [[likely]]
    return work();
  const WindowSync told = begin_sync(window, sync);
  work();
  active_checks->synchronized(told);
}

}  // namespace plumb::mpi::check
