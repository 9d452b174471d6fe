#include "device/bootstrap/pmix/pmix_bootstrap.hpp"

#include <algorithm>
#include <charconv>
#include <cstdio>

#include "device/bootstrap/pmix/lingering.hpp"
#include "device/bootstrap/pmix_loader.hpp"
#include "device/core/error.hpp"
#include "device/core/text.hpp"

namespace plumb {
namespace {

// From a list such as "4,5,6". Never empty, and in ascending order.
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
  std::sort(ranks.begin(), ranks.end());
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
  identity_.application = static_cast<int>(std::max(client_.integer(rank, PMIX_APPNUM).value_or(0),
                                                    settings.integer("PLUMB_APPLICATION")));
  identity_.universe_size =
      static_cast<int>(client_.integer(PMIX_RANK_WILDCARD, PMIX_UNIV_SIZE).value_or(size));
  form_job(find_nodes(static_cast<int>(size)));
  collects_ = size <= settings.integer("PLUMB_PMIX_COLLECT_LIMIT");
  identity_.launcher_name =
      fmt::format("{}, through PMIx {}",
                  is_under_slurm()                      ? "srun"
                  : std::getenv("OMPI_COMM_WORLD_SIZE") ? "mpirun"
                                                        : "unknown",
                  std::getenv("PMIX_VERSION") ? std::getenv("PMIX_VERSION") : "of unknown version");
  identity_.launcher = getppid();
  identity_.parent_port = settings.text("PLUMB_PMIX_PARENT_PORT");
}

PmixBootstrap::~PmixBootstrap() {
  // A process that fails must not wait for its peers, nor look to the launcher as if it had not.
  if (!active_ && std::uncaught_exceptions() == 0) client_.leave();
}

// Launchers differ in what they tell of other nodes, so the first rank of each speaks for it. Host
// names and process numbers may repeat in containers: only the launcher knows who shares a node.
std::vector<int> PmixBootstrap::find_nodes(int size) {
  const std::string list = client_.bytes(PMIX_RANK_WILDCARD, PMIX_LOCAL_PEERS).value_or("");
  const std::vector<int> neighbours = parse_ranks(list, size);
  const int rank = identity_.rank;
  speak_for_node(neighbours, client_.bytes(rank, PMIX_HOSTNAME).value_or(name_of_this_host()));
  if (std::ssize(neighbours) == size) {
    fence();
    return std::vector<int>(size, 0);
  }
  if (neighbours[0] == rank) publish("ranks", list);
  return share_nodes(size, [&] {
    std::vector<int> nodes(size, -1);
    for (int first = 0, node = 0; first < size; ++first) {
      if (nodes[first] >= 0) continue;
      for (const int other : parse_ranks(lookup(first, "ranks"), size)) nodes[other] = node;
      nodes[first] = node++;
    }
    return nodes;
  });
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
