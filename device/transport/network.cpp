#include "device/transport/network.hpp"

#include <glob.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>

#include "device/bootstrap/optional_module.hpp"
#include "device/transport/fabric_variables.hpp"

namespace plumb {
namespace {

// Gives environment variables a value for a scope, unless the user has set them.
class DefaultVariables {
 public:
  explicit DefaultVariables(const Variables& variables) {
    for (const auto& [name, value] : variables) {
      if (std::getenv(name)) continue;
      setenv(name, value.c_str(), 0);
      names_.push_back(name);
    }
  }
  DefaultVariables(const DefaultVariables&) = delete;
  DefaultVariables& operator=(const DefaultVariables&) = delete;
  ~DefaultVariables() {
    for (const char* name : names_) unsetenv(name);
  }

 private:
  std::vector<const char*> names_;
};

bool has_rdma_device() {
  glob_t found{};
  const bool any = glob("/sys/class/{infiniband,cxi}/*", GLOB_BRACE, nullptr, &found) == 0;
  globfree(&found);
  return any;
}

Variables variables_for(const Settings& settings, int job_size, uint32_t job_id) {
  std::string provider = settings.text("PLUMB_OFI_PROVIDER");
  if (const char* own = std::getenv("FI_PROVIDER"); own && provider.empty()) provider = own;
  return fabric_variables(provider, has_rdma_device(), job_size, job_id);
}

// A provider over sockets needs a descriptor for each peer, and the usual soft limit is 1,024.
void raise_limit_on_descriptors() {
  // Some programs close every number up to the limit, and a container's hard one may be 2^30.
  constexpr rlim_t enough = 1 << 20;
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = std::max(limit.rlim_cur, std::min(limit.rlim_max, enough));
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

std::string describe_networks(const Settings& settings) {
  const DefaultVariables defaults(variables_for(settings, 2, static_cast<uint32_t>(getpid())));
  std::string text;
  Module("plumb_ofi.so").function<DescribeNetworks>("plumb_describe_ofi")(settings, text);
  return text;
}

std::unique_ptr<Transport> open_network(const Settings& settings, Bootstrap& bootstrap,
                                        const Directory& directory, Ledger& ledger, int shard) {
  raise_limit_on_descriptors();
  const Job& job = directory.own_job();
  const DefaultVariables defaults(variables_for(settings, job.size(), job.id()));
  std::unique_ptr<Transport> transport;
  load_entry<OpenNetwork>("ofi", "this job spans several nodes", "libfabric-dev")(
      settings, bootstrap, directory, ledger, shard, transport);
  return transport;
}

}  // namespace plumb
