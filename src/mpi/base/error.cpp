#include "src/mpi/base/error.hpp"

#include <atomic>
#include <new>

#include "device/bootstrap/first_cause.hpp"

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

// Whatever the error handler: an application that is given the code will mostly abort with it.
// A process that outlives one wait has a launcher that lets it, so it does not wait again.
void give_way_to_first_cause(const Error& error) {
  static std::atomic<bool> has_waited = false;
  if (follows_from_peers_end(error) && !has_waited.exchange(true)) wait_for_first_cause();
}

Failure translate_current_exception() {
  try {
    throw;
  } catch (const Failure& failure) {
    return failure;
  } catch (const Error& error) {
    give_way_to_first_cause(error);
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

std::string shown(int value) {
  if (!Front::is_constant(value)) return std::to_string(value);
  std::string_view names = constant_names;
  for (; value > first_constant; --value) names.remove_prefix(names.find(' ') + 1);
  return std::string(names.substr(0, names.find(' ')));
}

Failure current_failure() noexcept {
  try {
    return translate_current_exception();
  } catch (...) {
    return {MPI_ERR_NO_MEM, "out of memory"};  // short enough to need none
  }
}

}  // namespace plumb::mpi
