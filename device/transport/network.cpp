#include "device/transport/network.hpp"

#include <algorithm>
#include <cstdlib>

#include "device/bootstrap/optional_module.hpp"

namespace plumb {
namespace {

// Gives environment variables a value for a scope, unless the user has set them.
class DefaultVariables {
 public:
  DefaultVariables(std::initializer_list<std::pair<const char*, const char*>> variables) {
    for (const auto& [name, value] : variables) {
      if (std::getenv(name)) continue;
      setenv(name, value, 0);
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

}  // namespace

std::unique_ptr<Transport> open_network(const Settings& settings, Bootstrap& bootstrap,
                                        const Directory& directory, Ledger& ledger, int shard) {
  const std::string peers = std::to_string(std::min(directory.own_job().size(), 1024));
  const DefaultVariables defaults{
      // Sizes rxm's queues, whose pages a long run touches one after another.
      {"FI_UNIVERSE_SIZE", peers.c_str()},
      // Else a library that libfabric links takes over SIGSEGV and SIGINT as it loads.
      {"IPATH_NO_BACKTRACE", "1"},
      // A cached registration outlives its transfer, and may cover its neighbours.
      {"FI_MR_CACHE_MAX_COUNT", "0"},
      // With its own sizes rxm takes 74 MB.
      {"FI_OFI_RXM_BUFFER_SIZE", "2048"},
      {"FI_OFI_RXM_MSG_RX_SIZE", "128"},
      {"FI_OFI_RXM_RX_SIZE", "128"},
      {"FI_OFI_RXM_TX_SIZE", "128"},
      // Microseconds between looks for new connections, each of which needs several.
      {"FI_OFI_RXM_CM_PROGRESS_INTERVAL", "1000"},
  };
  std::unique_ptr<Transport> transport;
  load_entry<OpenNetwork>("ofi", "this job spans several nodes", "libfabric-dev")(
      settings, bootstrap, directory, ledger, shard, transport);
  return transport;
}

}  // namespace plumb
