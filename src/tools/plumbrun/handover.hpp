#pragma once

#include "src/tools/plumbrun/allocation.hpp"
#include "src/tools/plumbrun/options.hpp"

// plumbrun starts processes only on its own host. A job that needs others goes to the site's
// launcher, which then takes plumbrun's place.
namespace plumb::launch {

enum class Launcher { local, srun, mpirun };

Launcher choose_launcher(const Options& options, const Settings& settings,
                         const std::optional<Allocation>& allocation);

// The command that starts the job, with the absolute path of its program first.
Words srun_command(const Options& options, const Allocation& allocation);
Words mpirun_command(const Options& options, const Settings& settings,
                     const std::optional<Allocation>& allocation);

// The environment for either.
Environment launchers_environment();

}  // namespace plumb::launch
