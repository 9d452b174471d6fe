#include "device/transport/fabric_variables.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace plumb {

Variables fabric_variables(std::string_view provider, bool has_rdma_device, int job_size,
                           uint32_t job_id) {
  // rxm's completion queue has 256 entries for each peer, and a device makes none much longer.
  constexpr int most_peers = 16383;
  Variables variables{
      // Else a library that libfabric links takes over SIGSEGV and SIGINT as it loads.
      {"IPATH_NO_BACKTRACE", "1"},
      // With more peers than this, rxm can overrun its completion queue.
      {"FI_UNIVERSE_SIZE", std::to_string(std::min(job_size, most_peers))},
      // Microseconds between looks for new connections, each of which needs several.
      {"FI_OFI_RXM_CM_PROGRESS_INTERVAL", "1000"},
  };
  // One queue of receives for all peers bounds what can complete at once.
  if (job_size > most_peers) variables.emplace_back("FI_OFI_RXM_USE_SRX", "1");

  const std::string_view core = provider.substr(0, provider.find_first_of(";,"));
  const bool is_named = !core.empty() && core[0] != '^';
  if (is_named ? core != "tcp" && core != "net" && core != "sockets" && core != "udp"
               : has_rdma_device) {
    // Jobs that share a key disturb each other.
    std::string key = fmt::format("{0:08x}-706c-756d-6200-0000{0:08x}", job_id);
    variables.insert(variables.end(), {{"FI_PSM2_UUID", key}, {"FI_PSM3_UUID", key}});
    std::erase(key, '-');
    variables.emplace_back("FI_OPX_UUID", key);
    return variables;
  }
  variables.insert(
      variables.end(),
      {// A cached key outlives its transfer. Only an RDMA device gains enough from that.
       {"FI_MR_CACHE_MAX_COUNT", "0"},
       // Else rxm moves whatever outgrows its buffers by a rendezvous of its own.
       {"FI_OFI_RXM_ENABLE_PASSTHRU", "1"},
       // With its own sizes rxm takes 74 MB.
       {"FI_OFI_RXM_BUFFER_SIZE", "2048"},
       {"FI_OFI_RXM_MSG_RX_SIZE", "128"},
       {"FI_OFI_RXM_RX_SIZE", "128"},
       {"FI_OFI_RXM_TX_SIZE", "128"}});
  return variables;
}

}  // namespace plumb
