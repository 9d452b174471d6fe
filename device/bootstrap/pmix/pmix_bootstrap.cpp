#include "device/bootstrap/pmix/pmix_bootstrap.hpp"

#include <algorithm>
#include <cstdio>
#include <map>

#include "device/bootstrap/pmix_loader.hpp"
#include "device/core/error.hpp"

namespace plumb {
namespace {

// FNV-1a, and never 0.
uint32_t job_id_from(std::string_view name) {
  uint32_t hash = 2166136261U;
  for (const char letter : name) hash = (hash ^ static_cast<uint8_t>(letter)) * 16777619U;
  return std::max(hash, 1U);
}

bool launcher_says(const char* variable) {
  const char* value = std::getenv(variable);
  return value && (std::string_view(value) == "1" || std::string_view(value) == "true");
}

std::string own_key(std::string_view key) { return fmt::format("plumb.{}", key); }

}  // namespace

PmixBootstrap::PmixBootstrap(const Settings& settings) {
  const int rank = client_.rank();
  identity_.job = make_ref<Job>(job_id_from(client_.job_name()), find_nodes());
  const Job& job = *identity_.job;
  const std::vector<int> neighbours = job.ranks_on(job.node_of(rank));
  identity_.rank = rank;
  identity_.application = static_cast<int>(client_.integer(rank, PMIX_APPNUM).value_or(0));
  identity_.universe_size =
      static_cast<int>(client_.integer(PMIX_RANK_WILDCARD, PMIX_UNIV_SIZE).value_or(job.size()));
  identity_.oversubscribed = std::ssize(neighbours) > sysconf(_SC_NPROCESSORS_ONLN) ||
                             launcher_says("OMPI_MCA_mpi_oversubscribe") ||
                             launcher_says("OMPI_MCA_mpi_yield_when_idle");
  identity_.launcher = getppid();
  identity_.parent_port = settings.text("PLUMB_PMIX_PARENT_PORT");
  share_arena(neighbours);
}

PmixBootstrap::~PmixBootstrap() {
  // A process that fails must not wait for its peers, nor look to the launcher as if it had not.
  if (!active_ && std::uncaught_exceptions() == 0) client_.leave();
}

// Nodes are numbered by their first rank. Host names and process numbers may repeat in containers,
// so only the launcher's word counts.
std::vector<int> PmixBootstrap::find_nodes() const {
  const int64_t size = client_.integer(PMIX_RANK_WILDCARD, PMIX_JOB_SIZE).value_or(0);
  if (size <= client_.rank() || size > INT32_MAX)
    fail(Fault::unreachable, "the launcher gives {} as the size of the job of rank {}", size,
         client_.rank());
  std::vector<int> nodes(size);
  if (client_.integer(PMIX_RANK_WILDCARD, PMIX_LOCAL_SIZE) == size) return nodes;
  std::map<int64_t, int> numbers;
  for (int rank = 0; rank < size; ++rank) {
    const std::optional<int64_t> node = client_.integer(rank, PMIX_NODEID);
    if (!node) fail(Fault::unreachable, "the launcher does not say where rank {} runs", rank);
    nodes[rank] = numbers.try_emplace(*node, static_cast<int>(numbers.size())).first->second;
  }
  return nodes;
}

// Done at the start by all ranks, because not every launcher can fence a part of a job.
void PmixBootstrap::share_arena(const std::vector<int>& neighbours) {
  const bool first = neighbours.front() == identity_.rank;
  if (first) {
    arena_ = create_memory_file("plumb-arena");
    publish("arena", path_for_peers(arena_));
  }
  fence();
  if (!first) arena_ = open_peer_file(lookup(neighbours.front(), "arena"));
}

SharedMapping PmixBootstrap::map_node_arena(size_t bytes) { return {arena_, bytes}; }

void PmixBootstrap::publish(std::string_view key, std::string_view value) {
  client_.put(own_key(key), value);
}

std::string PmixBootstrap::lookup(int rank, std::string_view key) {
  std::optional<std::string> value = client_.bytes(rank, own_key(key).c_str());
  if (!value)
    fail(Fault::unreachable,
         "rank {} on host {} published no {}; check that it loads Plumb's libmpi too", rank,
         host_of(rank), key);
  return std::move(*value);
}

std::string PmixBootstrap::host_of(int rank) {
  return client_.bytes(rank, PMIX_HOSTNAME).value_or("(unknown)");
}

void PmixBootstrap::abort(int status) {
  std::fflush(nullptr);
  PMIx_Abort(status, "", nullptr, 0);
  _exit(status);
}

extern "C" [[gnu::visibility("default")]] OpenPmix plumb_open_pmix;
void plumb_open_pmix(const Settings& settings, std::unique_ptr<Bootstrap>& opened) {
  opened = std::make_unique<PmixBootstrap>(settings);
}

}  // namespace plumb
