#include "device/geometry/device.hpp"

#include <algorithm>
#include <bit>

#include "device/collective/algorithm/parts.hpp"
#include "device/core/error.hpp"
#include "device/data/kernels.hpp"
#include "device/transport/loopback/loopback.hpp"
#include "device/transport/network.hpp"
#include "device/transport/shm/shared_memory.hpp"

namespace plumb {
namespace {

// Leaves each bit set only if every rank has it set; with no words it is a barrier. On a tree that
// takes two messages a rank, and gives most ranks one connection, however large the job.
Task and_across(View& view, std::span<uint64_t> words = {}) {
  constexpr int radix = 8;
  Operation operation(view, Operation::nonblocking);
  const Reduction reduction =
      *builtin_reduction(Operator::bitwise_and, Element::uint64, InstructionSet::baseline);
  const Buffer all(words.data(), words.size_bytes());
  co_await tree_reduce(Team(operation), words.empty() ? nullptr : &reduction, all, all, 0, radix);
  co_await tree_broadcast(Team(operation), all, 0, radix);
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
      directory_(bootstrap.identity().job, bootstrap.identity().rank),
      algorithm_tables_(settings, ledger, directory_),
      group_(settings, lock, bootstrap),
      main_(settings, group_, lock, ledger, directory_, algorithm_tables_, 0, pool_bytes_per_size),
      issuer_(directory_.own_job().id(), bootstrap.identity().rank),
      lease_limit_(settings.integer("PLUMB_LEASE")),
      destroy_delay_(settings.integer("PLUMB_DESTROY_DELAY")),
      geometry_limit_(settings.integer("PLUMB_MAX_COMMUNICATORS")),
      reaper_(main_.scheduler) {
  messenger().use_doorbell(*group_.doorbell);
}

Device::~Device() { discard(); }

void Device::open_transports() {
  const Job& job = directory_.own_job();
  std::vector<int> neighbours = job.ranks_on(job.node_of(bootstrap_.identity().rank));
  const bool spans_nodes = static_cast<int>(neighbours.size()) < job.size();
  if (neighbours.size() > 1) {
    shared_memory_ = &static_cast<SharedMemoryTransport&>(connections().add(
        std::make_unique<SharedMemoryTransport>(settings_, bootstrap_, std::move(neighbours))));
    group_.doorbell = &shared_memory_->doorbell();
    messenger().use_doorbell(*group_.doorbell);
    progress().use_presence(&shared_memory_->presence());
    progress().policy().use_turns(&shared_memory_->arena().head().turns);
  }
  // Until the ranks have compared notes, one that might be kept waiting by its own spinning yields.
  share_cores(bootstrap_.identity().oversubscribed ||
              (shared_memory_ && shared_memory_->ranks().size() > allowed_processors().size()));
  connections().add(open_loopback(directory_.self(), pool(), *group_.doorbell));
  if (spans_nodes) connections().add(open_network(settings_, bootstrap_, directory_, ledger_, 0));
  has_own_transports_ = true;
}

NodeHeaps* Device::heaps() { return shared_memory_ ? &shared_memory_->heaps() : nullptr; }

void Device::share_cores(bool shared) {
  progress().policy().share_cores(shared);
  messenger().set_node({.shares_cores = shared});
}

void Device::assume_node(const Abilities& abilities, NodeMemory* memory) {
  services().cross_process_copy = abilities.cross_process_copy;
  services().node_memory = memory;
  algorithm_tables_.set_abilities(abilities);
}

// The ranks have all shown their processors in the arena. The exchange here publishes what the
// first rank of each node makes of them.
Task Device::survey_node() {
  if (shared_memory_) shared_memory_->survey();
  // A count n goes as n one bits, so that the least remains.
  std::vector<uint64_t> words{!shared_memory_ || shared_memory_->probe_cross_process_copy(),
                              (uint64_t{1} << connected_shards_wanted()) - 1};
  co_await and_across(*job_view_, words);
  const bool can_copy = words[0] != 0;
  connected_shards_ = std::popcount(words[1]);
  if (!shared_memory_) co_return assume_node({.cross_process_copy = can_copy}, nullptr);

  if (can_copy) shared_memory_->allow_cross_process_copy();
  const Arena& arena = shared_memory_->arena();
  const NodeFacts facts = arena.head().facts;
  const std::vector<int>& ranks = shared_memory_->ranks();
  share_cores(facts.shares_cores);
  messenger().set_node(facts);
  if (facts.shares_cores)
    progress().policy().prefer_processor(
        {shared_memory_->own_place(), static_cast<int>(ranks.size())});
  if (facts.has_domains) {
    std::vector<std::pair<int, int>> domains(ranks.size());
    for (size_t place = 0; place < ranks.size(); ++place)
      domains[place] = {ranks[place], arena.mailbox(place).domain};
    directory_.set_domains(std::move(domains));
  }
  const bool has_areas = arena.area_bytes() != 0;
  assume_node({.cross_process_copy = can_copy,
               .quick_kernel_copy = facts.quick_kernel_copies,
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
  job_view_ = std::make_unique<View>(services(), Issuer::job_context(job.id()), all, rank);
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
  go_into_service(false);
  make_predefined(0, world, self);
}

Task Device::quiesce() {
  for (uint32_t number = 0; number <= sides_.size(); ++number) {
    Shard& shard = number == 0 ? main_ : *side_shard(number)->shard;
    std::vector<ProcessId> peers = shard.connections.peers();
    std::erase_if(peers, [&](ProcessId peer) {
      return !directory_.in_own_job(peer) || !shard.connections[peer].needs_flush;
    });
    co_await shard.messenger.flush(std::move(peers));
  }
  co_await and_across(*job_view_);
}

void Device::end_direct_copies() {
  for_each_shard([](Shard& shard) {
    shard.services.cross_process_copy = false;
    shard.messenger.stop_direct_copies();
  });
  for_each_shard([&](Shard& shard) {
    progress().wait_until([&] { return !shard.messenger.has_direct_copies(); });
  });
  progress().run(and_across(*job_view_));
}

Task Device::stop() {
  co_await reaper_.drain();
  co_await and_across(*job_view_);
}

void Device::close() {
  bool are_done = true;
  for_each_shard([&](Shard& shard) { are_done &= shard.messenger.shut_down(); });
  if (!are_done) {
    helper().call();
    const Unlocked unlocked(lock_);
    bootstrap_.barrier();
  }
  discard();
}

void Device::discard() {
  helper().stop();
  while (reaper_.has_work()) reaper_.reap();
  for_each_shard([](Shard& shard) {
    while (shard.scheduler.run_ready()) continue;
  });
  job_view_.reset();
  algorithm_tables_.trim();
  group_.doorbell = &group_.own_doorbell;
  shared_memory_ = nullptr;
  for_each_shard([&](Shard& shard) {
    shard.messenger.drop_all();
    shard.messenger.use_doorbell(*group_.doorbell);
    shard.progress.use_presence(nullptr);
    shard.progress.policy().use_turns(nullptr);
    shard.services.node_memory = nullptr;
  });
  // The main arena goes last, since the others refer to it.
  for (const std::unique_ptr<SideShard>& side : sides_) side->shard->connections.clear();
  connections().clear();
  for_each_shard([](Shard& shard) { shard.pool.trim(); });
  if (sides_.empty()) return;
  lock_.remove_parts();
  ledger_.absorb_parts();
}

}  // namespace plumb
