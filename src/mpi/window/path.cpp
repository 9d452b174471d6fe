#include "src/mpi/window/path.hpp"

#include <sched.h>

#include "device/platform/clock.hpp"
#include "src/mpi/runtime/runtime.hpp"

namespace plumb::mpi {

void give_way(int64_t nanoseconds) {
  const int64_t end = now_nanoseconds() + nanoseconds;
  do {
    device().progress().advance();
    const Unlocked unlocked(library().lock);
    sched_yield();
  } while (now_nanoseconds() < end);
}

}  // namespace plumb::mpi
