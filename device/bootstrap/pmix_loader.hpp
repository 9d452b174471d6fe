#pragma once

#include "device/bootstrap/bootstrap.hpp"

namespace plumb {

// The bootstrap under mpirun, prterun or srun. It loads the PMIx client, which leaks even when no
// server is there, so call it only when PMIX_NAMESPACE is set.
std::unique_ptr<Bootstrap> open_pmix_bootstrap(const Settings& settings);

// What the module exports as `plumb_open_pmix`.
using OpenPmix = void(const Settings& settings, std::unique_ptr<Bootstrap>& opened);

}  // namespace plumb
