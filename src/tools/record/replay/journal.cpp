#include "src/tools/record/replay/journal.hpp"

#include "device/bootstrap/memory_offer.hpp"
#include "device/collective/collectives.hpp"
#include "device/core/error.hpp"
#include "device/simulation/simulation.hpp"
#include "src/tools/record/replay/play.hpp"
#include "src/tools/record/worker.hpp"

namespace plumb::record {
namespace {

void play_on_simulator(const Scenario& scenario, const Algorithm* forced, const Settings& settings,
                       bool& served) {
  NetworkModel model = scenario.mode.network;
  model.seed = scenario.seed;
  Simulation simulation(scenario.job(), model, settings);
  simulation.start();
  simulation.finalize(
      [&](SimulatedRank& rank) { return play(rank.world(), scenario, forced, served); });
}

// Only world and self may be left, once the destroy callbacks have run.
void expect_settled_ledger(Device& device) {
  const Ledger& ledger = device.ledger();
  for (int round = 0; round < 1000 && ledger.live(Resource::geometry) != 2; ++round)
    device.progress().advance();
  if (ledger.live(Resource::geometry) != 2 || ledger.live(Resource::context) != 2 ||
      ledger.live(Resource::operation) != 0)
    fail(Fault::internal, "rank {} still has {}", device.job_view().rank(), ledger.describe());
}

void wait_for_all_ranks(Device& device) {
  Operation operation(device.job_view(), Operation::blocking);
  device.progress().run(barrier(Team(operation)));
}

// Between two barriers, so that the position is right whichever rank fails.
void play_on_processes(Geometry& world, const Journal& journal, const std::vector<Item>& items) {
  Journal::Header& header = journal.header();
  Device& device = world.device();
  header.has_begun = true;
  for (size_t position = header.position; position < header.cases; ++position) {
    const Case& one = journal.cases()[position];
    const Scenario scenario(items[one.item], one.mode, header.limits);
    bool served = true;
    wait_for_all_ranks(device);
    device.progress().run(play(world, scenario, one.forced(), served));
    expect_settled_ledger(device);
    wait_for_all_ranks(device);
    if (world.rank() != 0) continue;
    header.not_served += served ? 0 : 1;
    ++header.position;
  }
}

}  // namespace

Journal::Journal(std::string_view collection, std::span<const Case> cases, const Limits& limits)
    : memory_(create_shared_memory("plumb-replay",
                                   sizeof(Header) + cases.size_bytes() + collection.size())),
      mapping_(memory_) {
  new (mapping_.data()) Header{limits, cases.size()};
  std::copy(cases.begin(), cases.end(), this->cases().begin());
  std::copy(collection.begin(), collection.end(), const_cast<char*>(this->collection().data()));
}

Journal::Journal(const std::string& ticket) : mapping_(claim_memory(ticket)) {}

std::string_view Journal::collection() const {
  return std::string_view(reinterpret_cast<const char*>(mapping_.data()), mapping_.size())
      .substr(sizeof(Header) + cases().size_bytes());
}

void Journal::complain(std::string_view cause) const {
  if (header().has_cause.exchange(true)) return;
  header().cause[cause.copy(header().cause, sizeof header().cause - 1)] = '\0';
}

int run_worker(const Journal& journal) {
  Journal::Header& header = journal.header();
  const Collection collection = Collection::decode(journal.collection());
  const std::vector<Item> items = collection.items();
  const Mode& mode = modes()[journal.cases()[0].mode];
  Settings settings = Settings::from_environment();
  for (const auto& [name, value] : mode.settings) settings.set(name, value);

  if (mode.on_processes) {
    run_as_rank(
        settings, [&](Geometry& world) { play_on_processes(world, journal, items); },
        [&](std::string_view cause) { journal.complain(cause); });
    return 0;
  }
  header.has_begun = true;
  try {
    for (; header.position < header.cases; ++header.position) {
      const Case& one = journal.cases()[header.position];
      bool served = true;
      play_on_simulator(Scenario(items[one.item], one.mode, header.limits), one.forced(), settings,
                        served);
      header.not_served += served ? 0 : 1;
    }
  } catch (const std::exception& error) {
    journal.complain(error.what());
    return 1;
  }
  return 0;
}

}  // namespace plumb::record
