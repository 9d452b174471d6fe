#pragma once

#include "device/bootstrap/bootstrap.hpp"

namespace plumb {

// Takes a rank's place with the plumbrun that listens at `address`. Null if a living process has
// that place already, as when a rank runs another MPI program.
std::unique_ptr<Bootstrap> open_local_bootstrap(const std::string& address, int job, int rank);

}  // namespace plumb
