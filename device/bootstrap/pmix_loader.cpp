#include "device/bootstrap/pmix_loader.hpp"

#include "device/bootstrap/optional_module.hpp"

namespace plumb {

std::unique_ptr<Bootstrap> open_pmix_bootstrap(const Settings& settings) {
  std::unique_ptr<Bootstrap> bootstrap;
  load_entry<OpenPmix>("pmix", "a PMIx launcher started this job", "libpmix-dev")(settings,
                                                                                  bootstrap);
  return bootstrap;
}

}  // namespace plumb
