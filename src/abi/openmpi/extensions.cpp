// Open MPI's own functions, beyond the standard.

#include <unistd.h>

#include <cstdio>
#include <string>

#include "device/core/text.hpp"
#include "device/platform/affinity.hpp"
#include "src/abi/common/languages.hpp"
#include "src/abi/openmpi/own_abi.hpp"

namespace {

constexpr size_t affinity_string_bytes = 1024;

// Such as "processors 0-3,8".
std::string binding_text() try {
  return "processors " + plumb::as_ranges(plumb::allowed_processors());
} catch (const std::exception&) {
  return "unknown processors";
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

// Its three strings are for people to read.
int OMPI_Affinity_str(int /*format*/, char ompi_bound[], char current_binding[], char exists[]) {
  if (!ompi_bound || !current_binding || !exists)
    return plumb::abi::front.from_core(plumb::mpi::MPI_ERR_ARG);
  const std::string allowed = binding_text();
  std::snprintf(ompi_bound, affinity_string_bytes, "%s", allowed.c_str());
  std::snprintf(current_binding, affinity_string_bytes, "%s", allowed.c_str());
  std::snprintf(exists, affinity_string_bytes, "%ld processors", sysconf(_SC_NPROCESSORS_ONLN));
  return plumb::mpi::MPI_SUCCESS;
}

int MPIX_Query_cuda_support() { return 0; }
int MPIX_Query_rocm_support() { return 0; }

// MPI::Op::Init calls it on the op that it has just made.
void ompi_op_set_cxx_callback(plumb::mpi::Slot* op, plumb::mpi::AnyFunction* function) {
  plumb_set_cxx_op_callback(plumb::abi::to_integer<plumb::mpi::Kind::op>(op), function);
}
}
#pragma GCC visibility pop
