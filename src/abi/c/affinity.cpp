// Open MPI's "affinity" extension, whose three strings are for people to read.

#include <mpi.h>
#include <sched.h>
#include <unistd.h>

#include <cstdio>
#include <string>

// After mpi.h, which it needs.
#include <mpi-ext.h>

namespace {

// Such as "processors 0-3,8".
std::string allowed_processors() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return "unknown processors";
  std::string list;
  for (int first = 0; first < CPU_SETSIZE; ++first) {
    if (!CPU_ISSET(first, &allowed)) continue;
    int last = first;
    while (last + 1 < CPU_SETSIZE && CPU_ISSET(last + 1, &allowed)) ++last;
    list += (list.empty() ? "" : ",") + std::to_string(first);
    if (last > first) list += "-" + std::to_string(last);
    first = last;
  }
  return "processors " + list;
}

}  // namespace

int OMPI_Affinity_str(ompi_affinity_fmt_t /*format*/, char ompi_bound[], char current_binding[],
                      char exists[]) {
  if (!ompi_bound || !current_binding || !exists) return MPI_ERR_ARG;
  const std::string allowed = allowed_processors();
  std::snprintf(ompi_bound, OMPI_AFFINITY_STRING_MAX, "%s", allowed.c_str());
  std::snprintf(current_binding, OMPI_AFFINITY_STRING_MAX, "%s", allowed.c_str());
  std::snprintf(exists, OMPI_AFFINITY_STRING_MAX, "%ld processors", sysconf(_SC_NPROCESSORS_ONLN));
  return MPI_SUCCESS;
}
