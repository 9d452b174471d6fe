#include "device/bootstrap/pmix/pmix_bootstrap.hpp"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <random>

#include "device/bootstrap/pmix/lingering.hpp"
#include "device/bootstrap/pmix_loader.hpp"
#include "device/core/error.hpp"
#include "device/core/text.hpp"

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

// From a list such as "4,5,6". Never empty.
std::vector<int> parse_ranks(const std::string& list, int size) {
  std::vector<int> ranks;
  const char* const end = list.data() + list.size();
  for (const char* next = list.data(); next <= end; ++next) {
    int rank = -1;
    next = std::from_chars(next, end, rank).ptr;
    if (rank < 0 || rank >= size || (next != end && *next != ','))
      fail(Fault::unreachable, "the launcher gives '{}' as the ranks on a node", printable(list));
    ranks.push_back(rank);
  }
  return ranks;
}

std::string own_key(std::string_view key) { return fmt::format("plumb.{}", key); }

}  // namespace

PmixBootstrap::PmixBootstrap(const Settings& settings) {
  const int rank = client_.rank();
  const int64_t size = client_.integer(PMIX_RANK_WILDCARD, PMIX_JOB_SIZE).value_or(0);
  if (size <= rank || size > INT32_MAX)
    fail(Fault::unreachable, "the launcher gives {} as the size of the job of rank {}", size, rank);
  identity_.rank = rank;
  const std::vector<int> neighbours = meet_neighbours(static_cast<int>(size));
  identity_.job = make_ref<Job>(job_id_from(lookup(0, "salt").append(client_.job_name())),
                                find_nodes(static_cast<int>(size)));
  identity_.application = static_cast<int>(client_.integer(rank, PMIX_APPNUM).value_or(0));
  identity_.universe_size =
      static_cast<int>(client_.integer(PMIX_RANK_WILDCARD, PMIX_UNIV_SIZE).value_or(size));
  identity_.oversubscribed = std::ssize(neighbours) > sysconf(_SC_NPROCESSORS_ONLN) ||
                             launcher_says("OMPI_MCA_mpi_oversubscribe") ||
                             launcher_says("OMPI_MCA_mpi_yield_when_idle");
  identity_.launcher = getppid();
  identity_.parent_port = settings.text("PLUMB_PMIX_PARENT_PORT");
}

PmixBootstrap::~PmixBootstrap() {
  // A process that fails must not wait for its peers, nor look to the launcher as if it had not.
  if (!active_ && std::uncaught_exceptions() == 0) client_.leave();
}

// Launchers differ in what they tell of other nodes, so the first rank of each speaks for it. Host
// names and process numbers may repeat in containers: only the launcher knows who shares a node.
std::vector<int> PmixBootstrap::meet_neighbours(int size) {
  const std::string list = client_.bytes(PMIX_RANK_WILDCARD, PMIX_LOCAL_PEERS).value_or("");
  std::vector<int> neighbours = parse_ranks(list, size);
  const int first = *std::min_element(neighbours.begin(), neighbours.end());
  if (first == identity_.rank) {
    if (neighbours.size() > 1) publish("arena", arena_offer_.emplace().ticket());
    publish("node", list);
    publish("host", client_.bytes(first, PMIX_HOSTNAME).value_or(Bootstrap::host_of(first)));
  }
  // Namespaces repeat from one mpirun to another, whose jobs may yet connect.
  if (identity_.rank == 0) publish("salt", std::to_string(std::random_device("/dev/urandom")()));
  fence();
  return neighbours;
}

std::vector<int> PmixBootstrap::find_nodes(int size) {
  std::vector<int> nodes(size, -1);
  for (int first = 0, node = 0; first < size; ++first) {
    if (nodes[first] >= 0) continue;
    for (const int rank : parse_ranks(lookup(first, "node"), size)) nodes[rank] = node;
    nodes[first] = node++;
  }
  return nodes;
}

SharedMapping PmixBootstrap::map_node_arena(size_t bytes) {
  const Job& job = *identity_.job;
  const std::vector<int> neighbours = job.ranks_on(job.node_of(identity_.rank));
  if (neighbours[0] != identity_.rank)
    return SharedMapping(claim_memory(lookup(neighbours[0], "arena")));
  SharedMapping arena = arena_offer_->serve_arena(bytes, static_cast<int>(neighbours.size()) - 1);
  arena_offer_.reset();
  return arena;
}

void PmixBootstrap::publish(std::string_view key, std::string_view value) {
  client_.put(own_key(key), value);
}

std::string PmixBootstrap::lookup(int rank, std::string_view key) {
  std::optional<std::string> value = client_.bytes(rank, own_key(key).c_str());
  if (!value)
    fail(Fault::unreachable, "rank {} published no {}; check that it loads Plumb's libmpi too",
         rank, key);
  return std::move(*value);
}

std::string PmixBootstrap::host_of(int rank) {
  const Job& job = *identity_.job;
  const int first = job.ranks_on(job.node_of(rank)).front();
  return client_.bytes(first, own_key("host").c_str()).value_or("(unknown)");
}

void PmixBootstrap::abort(int status) {
  std::fflush(nullptr);
  if (host_is_silent_) kill_mpirun_if_it_lingers();
  PMIx_Abort(status, "", nullptr, 0);
  _exit(status);
}

extern "C" [[gnu::visibility("default")]] OpenPmix plumb_open_pmix;
void plumb_open_pmix(const Settings& settings, std::unique_ptr<Bootstrap>& opened) {
  opened = std::make_unique<PmixBootstrap>(settings);
}

}  // namespace plumb
