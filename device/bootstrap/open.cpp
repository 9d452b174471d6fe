#include <cstdlib>

#include "device/bootstrap/bootstrap.hpp"
#include "device/bootstrap/local.hpp"
#include "device/bootstrap/pmi/pmi_bootstrap.hpp"
#include "device/bootstrap/pmix_loader.hpp"
#include "device/bootstrap/single.hpp"
#include "device/core/error.hpp"
#include "device/platform/file_descriptor.hpp"

namespace plumb {
namespace {

// Going on alone would turn one job into many jobs of one rank, each with wrong answers.
void refuse_foreign_launcher() {
  if (std::getenv("PMI_PORT") && std::getenv("PMI_ID"))
    fail(Fault::unavailable,
         "the launcher offers PMI at a port (PMI_PORT), which Plumb does not use; start mpiexec "
         "without -pmi-port");
  for (const char* variable :
       {"PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    const char* value = std::getenv(variable);
    const long size = value ? std::strtol(value, nullptr, 10) : 0;
    if (size > 1)
      fail(Fault::unavailable,
           "this process is one of {0} ({1}={0}), but its launcher offers neither PMIx nor a PMI "
           "socket; start the job with plumbrun, mpirun, mpiexec or srun --mpi=pmi2, or unset {1} "
           "to run alone",
           size, variable);
  }
}

}  // namespace

std::unique_ptr<Bootstrap> open_bootstrap(const Settings& settings) {
  // Before PMIx and libfabric open their sockets.
  reserve_standard_descriptors();
  if (const std::string& address = settings.text("PLUMB_CONTROL"); !address.empty()) {
    std::unique_ptr<Bootstrap> local =
        open_local_bootstrap(address, static_cast<int>(settings.integer("PLUMB_JOB")),
                             static_cast<int>(settings.integer("PLUMB_RANK")));
    return local ? std::move(local) : open_single_bootstrap();
  }
  // One launcher's daemons may run under another, whose variables then reach the ranks too.
  const bool has_pmi = std::getenv("PMI_FD") != nullptr;
  if (std::getenv("PMIX_NAMESPACE") && !(has_pmi && is_under_hydra()))
    return open_pmix_bootstrap(settings);
  if (has_pmi) {
    std::unique_ptr<Bootstrap> pmi = open_pmi_bootstrap(settings);
    return pmi ? std::move(pmi) : open_single_bootstrap();
  }
  refuse_foreign_launcher();
  return open_single_bootstrap();
}

}  // namespace plumb
