#include "device/geometry/device.hpp"

#include <algorithm>

#include "device/collective/collectives.hpp"
#include "device/core/error.hpp"
#include "device/transport/loopback/loopback.hpp"
#include "device/transport/network.hpp"
#include "device/transport/shm/shared_memory.hpp"

namespace plumb {
namespace {

void and_words(const void* left, const void* right, void* out, size_t count, const void*) {
  for (size_t offset = 0; offset < count * sizeof(uint64_t); offset += sizeof(uint64_t)) {
    uint64_t a = 0;
    uint64_t b = 0;
    std::memcpy(&a, displace(left, offset), sizeof a);
    std::memcpy(&b, displace(right, offset), sizeof b);
    a &= b;
    std::memcpy(displace(out, offset), &a, sizeof a);
  }
}

// Leaves each bit set only if every rank has it set.
Task and_across(View& view, std::vector<uint64_t>& words) {
  Operation operation(view, Operation::nonblocking);
  const Reduction reduction{and_words, nullptr, sizeof(uint64_t), Operator::bitwise_and};
  co_await all_reduce(Team(operation), words.data(), words.data(), words.size(), reduction);
}

uint64_t hash_text(std::string_view text, uint64_t hash = 0xcbf29ce484222325) {
  for (const char letter : text) hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
  return hash * 31 + 1;
}

// A hash and its complement, ANDed across ranks, still cover every bit only if all hashes agree.
void add_hash(std::vector<uint64_t>& words, uint64_t hash) {
  words.push_back(hash);
  words.push_back(~hash);
}
bool agreed(const uint64_t* pair) { return (pair[0] | pair[1]) == UINT64_MAX; }

}  // namespace

Device::Device(const Settings& settings, Bootstrap& bootstrap, Lock& lock, Ledger& ledger,
               size_t pool_bytes_per_size)
    : settings_(settings),
      bootstrap_(bootstrap),
      lock_(lock),
      ledger_(ledger),
      pool_(ledger, pool_bytes_per_size),
      directory_(bootstrap.identity().job, bootstrap.identity().rank),
      connections_(ledger, settings.integer("PLUMB_CREDIT_BYTES")),
      messenger_(settings, pool_, scheduler_, connections_, bootstrap.identity().rank),
      progress_(settings, messenger_, lock),
      algorithm_tables_(settings, ledger, directory_),
      issuer_(directory_.own_job().id(), bootstrap.identity().rank),
      services_{ledger, pool_, messenger_, progress_, directory_, algorithm_tables_},
      lease_limit_(settings.integer("PLUMB_LEASE")),
      destroy_delay_(settings.integer("PLUMB_DESTROY_DELAY")),
      geometry_limit_(settings.integer("PLUMB_MAX_COMMUNICATORS")),
      reaper_(scheduler_) {}

Device::~Device() { discard(); }

void Device::open_transports() {
  const Job& job = directory_.own_job();
  std::vector<int> neighbours = job.ranks_on(job.node_of(bootstrap_.identity().rank));
  const bool spans_nodes = static_cast<int>(neighbours.size()) < job.size();
  if (neighbours.size() > 1) {
    shared_memory_ = &static_cast<SharedMemoryTransport&>(connections_.add(
        std::make_unique<SharedMemoryTransport>(settings_, bootstrap_, std::move(neighbours))));
    progress_.use_doorbell(&shared_memory_->doorbell());
    progress_.policy().use_turns(&shared_memory_->arena().head().turns);
  }
  // Until the ranks have compared notes, one that might be kept waiting by its own spinning yields.
  share_cores(bootstrap_.identity().oversubscribed ||
              (shared_memory_ && shared_memory_->ranks().size() > allowed_processors().size()));
  connections_.add(open_loopback(directory_.self(), pool_, progress_.doorbell()));
  if (spans_nodes) connections_.add(open_network(settings_, bootstrap_, directory_, ledger_));
  has_own_transports_ = true;
}

void Device::share_cores(bool shared) {
  progress_.policy().share_cores(shared);
  messenger_.share_cores(shared);
}

void Device::assume_node(const Abilities& abilities, NodeMemory* memory) {
  services_.cross_process_copy = abilities.cross_process_copy;
  services_.node_memory = memory;
  algorithm_tables_.set_abilities(abilities);
}

// The ranks have all shown their processors in the arena. The exchange here publishes what the
// first rank of each node makes of them.
Task Device::survey_node() {
  if (shared_memory_) shared_memory_->survey();
  std::vector<uint64_t> can_copy(1, !shared_memory_ || shared_memory_->probe_cross_process_copy());
  co_await and_across(*job_view_, can_copy);
  if (!shared_memory_) co_return assume_node({.cross_process_copy = can_copy[0] != 0}, nullptr);

  if (can_copy[0] != 0) shared_memory_->allow_cross_process_copy();
  const Arena& arena = shared_memory_->arena();
  const NodeFacts facts = arena.head().facts;
  const std::vector<int>& ranks = shared_memory_->ranks();
  share_cores(facts.shares_cores);
  if (facts.shares_cores)
    progress_.policy().use_home({shared_memory_->own_place(), static_cast<int>(ranks.size())});
  if (facts.has_domains) {
    std::vector<std::pair<int, int>> domains(ranks.size());
    for (size_t place = 0; place < ranks.size(); ++place)
      domains[place] = {ranks[place], arena.mailbox(place).domain};
    directory_.set_domains(std::move(domains));
  }
  const bool has_areas = arena.area_bytes() != 0;
  assume_node({.cross_process_copy = can_copy[0] != 0,
               .quick_kernel_copy = facts.quick_string_moves,
               .node_areas = has_areas,
               .wide_lanes = arena.has_wide_rings(),
               .shared_cores = facts.shares_cores},
              has_areas ? &shared_memory_->node_memory() : nullptr);
}

Task Device::agree_on_settings() {
  uint64_t whole = algorithm_tables_.fingerprint();
  for (const Setting& setting : settings_table())
    if (setting.scope == Setting::job) whole = hash_text(settings_.text(setting.name), whole);
  std::vector<uint64_t> words;
  add_hash(words, whole);
  co_await and_across(*job_view_, words);
  if (agreed(words.data())) co_return;

  words.clear();
  for (const Setting& setting : settings_table())
    add_hash(words, setting.scope == Setting::job ? hash_text(settings_.text(setting.name)) : 0);
  co_await and_across(*job_view_, words);
  std::string names;
  for (size_t index = 0; index < settings_table().size(); ++index)
    if (!agreed(&words[2 * index]))
      names += fmt::format("{}{}", names.empty() ? "" : ", ", settings_table()[index].name);
  fail(Fault::setting, "the ranks differ in {}; every rank must be given the same",
       names.empty() ? "their tuning rules" : names);
}

Task Device::join() {
  const Job& job = directory_.own_job();
  const int rank = static_cast<int>(directory_.self());
  const Ref<const ConnectionTable> all = make_ref<ConnectionTable>(ledger_, RankMap(job.size(), 0));
  job_view_ = std::make_unique<View>(services_, Issuer::job_context(job.id()), all, rank);
  co_await agree_on_settings();
  if (has_own_transports_) co_await survey_node();
}

void Device::make_predefined(uint64_t number, OwnedGeometry& world, OwnedGeometry& self) {
  const ConnectionTable& all = job_view_->members();
  const int rank = job_view_->rank();
  world =
      Geometry::create(*this, Issuer::world_grant(directory_.own_job().id(), number), all, rank);
  self = Geometry::create(*this, issuer_.issue_grant(), all.select(RankMap(1, rank)), 0);
}

Task Device::start(OwnedGeometry& world, OwnedGeometry& self) {
  co_await join();
  make_predefined(0, world, self);
}

Task Device::quiesce() {
  std::vector<ProcessId> peers = connections_.peers();
  std::erase_if(peers, [this](ProcessId peer) { return !directory_.in_own_job(peer); });
  co_await messenger_.flush(std::move(peers));
  Operation operation(*job_view_, Operation::nonblocking);
  co_await barrier(Team(operation));
}

void Device::end_direct_copies() {
  services_.cross_process_copy = false;
  messenger_.stop_direct_copies();
  progress_.wait_until([&] { return !messenger_.has_direct_copies(); });
  Operation operation(*job_view_, Operation::nonblocking);
  progress_.run(barrier(Team(operation)));
}

Task Device::stop() {
  co_await reaper_.drain();
  Operation operation(*job_view_, Operation::nonblocking);
  co_await barrier(Team(operation));
}

void Device::close() {
  messenger_.shut_down();
  discard();
}

void Device::discard() {
  while (reaper_.has_work()) reaper_.reap();
  while (scheduler_.run_ready()) continue;
  job_view_.reset();
  algorithm_tables_.trim();
  messenger_.drop_all();
  progress_.use_doorbell(nullptr);
  progress_.policy().use_turns(nullptr);
  services_.node_memory = nullptr;
  shared_memory_ = nullptr;
  connections_.clear();
  pool_.trim();
}

}  // namespace plumb
