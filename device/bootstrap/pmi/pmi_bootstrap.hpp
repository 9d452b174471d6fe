#pragma once

#include "device/bootstrap/bootstrap.hpp"

// This folder speaks versions 1 and 2 of the Process Management Interface, with no library.
namespace plumb {

// The bootstrap under Hydra, which is MPICH's and Intel's mpiexec, and `srun --mpi=pmi2`. Call it
// when PMI_FD is set. Null for the only process of a job that has no socket any more.
std::unique_ptr<Bootstrap> open_pmi_bootstrap(const Settings& settings);

// Whether Hydra is the innermost launcher. Its daemons may themselves run under srun.
bool is_under_hydra();

}  // namespace plumb
