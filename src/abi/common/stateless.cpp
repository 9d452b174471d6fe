// The clock and MPI_Pcontrol, whose entry points take no lock.

#include <ctime>

#include "src/events/application_call.hpp"

namespace {

double seconds_of(const timespec& time) { return time.tv_sec + time.tv_nsec * 1e-9; }

timespec monotonic_now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time;
}

// Counting from the library's load keeps nanoseconds in a double, however long the host has been
// up.
const time_t clock_origin = monotonic_now().tv_sec;

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

double PMPI_Wtime() {
  timespec time = monotonic_now();
  time.tv_sec -= clock_origin;
  return seconds_of(time);
}
[[gnu::weak, gnu::alias("PMPI_Wtime")]] double MPI_Wtime();

double PMPI_Wtick() {
  timespec resolution{};
  clock_getres(CLOCK_MONOTONIC, &resolution);
  return seconds_of(resolution);
}
[[gnu::weak, gnu::alias("PMPI_Wtick")]] double MPI_Wtick();

// Other levels are for the profilers that intercept it.
int PMPI_Pcontrol(int level, ...) {
  if (level == 0 || level == 1) plumb::set_profiling(level == 1);
  return 0;
}
[[gnu::weak, gnu::alias("PMPI_Pcontrol")]] int MPI_Pcontrol(int level, ...);
}
#pragma GCC visibility pop
