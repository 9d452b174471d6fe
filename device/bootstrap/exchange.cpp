#include "device/bootstrap/exchange.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <map>

#include "device/bootstrap/node_map.hpp"
#include "device/platform/whole_file.hpp"

namespace plumb {
namespace {

bool launcher_says(const char* variable) {
  const char* value = std::getenv(variable);
  return value && (std::string_view(value) == "1" || std::string_view(value) == "true");
}

}  // namespace

void ExchangeBootstrap::speak_for_node(const std::vector<int>& neighbours,
                                       const std::string& host) {
  neighbours_ = neighbours;
  identity_.oversubscribed = std::ssize(neighbours) > sysconf(_SC_NPROCESSORS_ONLN) ||
                             launcher_says("OMPI_MCA_mpi_oversubscribe") ||
                             launcher_says("OMPI_MCA_mpi_yield_when_idle");
  if (neighbours[0] != identity_.rank) return;
  if (neighbours.size() > 1) publish("arena", arena_offer_.emplace().ticket());
  publish("host", host);
  // Launchers' names for jobs repeat from one run to another, whose jobs may yet connect.
  if (identity_.rank == 0) publish("job", std::to_string(fresh_job_id()));
}

std::vector<int> ExchangeBootstrap::share_nodes(int size,
                                                const std::function<std::vector<int>()>& find) {
  fence();
  if (identity_.rank == 0) publish("nodes", format_node_map(find()));
  fence();
  return parse_node_map(lookup(0, "nodes"), size);
}

void ExchangeBootstrap::form_job(std::vector<int> nodes) {
  const auto id = static_cast<uint32_t>(std::strtoul(lookup(0, "job").c_str(), nullptr, 10));
  identity_.job = make_ref<Job>(std::max(id, 1U), std::move(nodes));
}

void ExchangeBootstrap::meet(std::vector<int> nodes) {
  std::vector<int> neighbours;
  for (int rank = 0; rank < std::ssize(nodes); ++rank)
    if (nodes[rank] == nodes[identity_.rank]) neighbours.push_back(rank);
  speak_for_node(neighbours, name_of_this_host());
  fence();
  form_job(std::move(nodes));
}

SharedMapping ExchangeBootstrap::map_node_arena(size_t bytes) {
  if (!arena_offer_) return SharedMapping(claim_memory(lookup(neighbours_[0], "arena")));
  SharedMapping arena = arena_offer_->serve_arena(bytes, static_cast<int>(neighbours_.size()) - 1);
  arena_offer_.reset();
  return arena;
}

// It is asked when something has gone wrong, and must not hide that by failing itself.
std::string ExchangeBootstrap::host_of(int rank) try {
  const Job& job = *identity_.job;
  return lookup(job.ranks_on(job.node_of(rank)).front(), "host");
} catch (const Error&) {
  return "(unknown)";
}

uint64_t key_of_own_node() {
  struct stat network {};
  if (stat("/proc/self/ns/net", &network) != 0) fail_with_errno("cannot tell which node this is");
  return std::hash<std::string>()(
      fmt::format("{} {} {}", read_whole_file("/proc/sys/kernel/random/boot_id", 64),
                  network.st_ino, geteuid()));
}

std::vector<int> nodes_by_key(int size, const std::function<uint64_t(int)>& key_of) {
  std::map<uint64_t, int> numbers;
  std::vector<int> nodes(size);
  for (int rank = 0; rank < size; ++rank)
    nodes[rank] = numbers.try_emplace(key_of(rank), numbers.size()).first->second;
  return nodes;
}

}  // namespace plumb
