#include "src/mpi/base/error.hpp"

#include <new>

#include "device/core/error.hpp"

namespace plumb::mpi {
namespace {

int error_class_for(Fault fault) {
  switch (fault) {
    case Fault::invalid_argument: return MPI_ERR_ARG;
    case Fault::truncated: return MPI_ERR_TRUNCATE;
    case Fault::protocol:
    case Fault::internal: return MPI_ERR_INTERN;
    default: return MPI_ERR_OTHER;
  }
}

Failure translate_current_exception() {
  try {
    throw;
  } catch (const Failure& failure) {
    return failure;
  } catch (const Error& error) {
    return {error_class_for(error.fault()), error.what()};
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    return {MPI_ERR_OTHER, error.what()};
  } catch (...) {
    return {MPI_ERR_OTHER, "a callback threw an exception"};
  }
}

}  // namespace

void throw_failure(int code, fmt::string_view text, fmt::format_args args) {
  throw Failure(code, fmt::vformat(text, args));
}

Failure current_failure() noexcept {
  try {
    return translate_current_exception();
  } catch (...) {
    return {MPI_ERR_NO_MEM, "out of memory"};  // short enough to need none
  }
}

}  // namespace plumb::mpi
