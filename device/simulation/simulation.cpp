#include "device/simulation/simulation.hpp"

#include "device/core/error.hpp"

namespace plumb {
namespace {

class SimulatedBootstrap final : public Bootstrap {
 public:
  SimulatedBootstrap(Ref<const Job> job, int rank) : identity_{std::move(job), rank} {}
  const Identity& identity() const override { return identity_; }

 private:
  Identity identity_;
};

// With many ranks in one process, the heap is the better place for spare blocks.
constexpr size_t simulated_pool_bytes = 0;

}  // namespace

class SimulatedNodeMemory final : public NodeMemory {
 public:
  SimulatedNodeMemory(SimulatedNetwork& network, const SharedMapping& memory, size_t bytes)
      : NodeMemory(memory.data(), bytes), network_(network) {}
  void wake(ProcessId process) override {
    network_.wake_after(static_cast<int>(process), network_.model().latency_on_node);
  }

 private:
  SimulatedNetwork& network_;
};

SimulatedRank::SimulatedRank(Simulation& simulation, int rank)
    : simulation_(simulation),
      rank_(rank),
      bootstrap_(std::make_unique<SimulatedBootstrap>(simulation.job_, rank)),
      device_(simulation.settings_, *bootstrap_, lock_, ledger_, simulated_pool_bytes) {
  device_.connections().add(simulation.network_.transport_for(rank));
  device_.progress().policy().never_linger();
  const NetworkModel& model = simulation.network_.model();
  if (model.node_areas) {
    const int node = simulation.job_->node_of(rank);
    const size_t bytes =
        simulation.job_->ranks_on(node).size() * simulation.settings_.integer("PLUMB_AREA_BYTES");
    SharedMapping& memory = simulation.node_memories_[node];
    if (!memory.data())
      memory = SharedMapping(create_shared_memory("plumb-areas", NodeMemory::size_for(bytes) + 1));
    node_memory_ = std::make_unique<SimulatedNodeMemory>(simulation.network_, memory, bytes);
  }
  device_.assume_node(
      {.cross_process_copy = model.cross_process_copy, .node_areas = model.node_areas},
      node_memory_.get());
}

SimulatedRank::~SimulatedRank() = default;

Task SimulatedRank::pause(double nanoseconds) {
  alarm_.clear();
  alarm_time_ = simulation_.network_.now() + nanoseconds;
  simulation_.network_.wake_after(rank_, nanoseconds);
  co_await alarm_;
}

Simulation::Simulation(Ref<const Job> job, const NetworkModel& model, Settings settings)
    : job_(std::move(job)), settings_(std::move(settings)), network_(job_, model) {
  ranks_.reserve(size());
  for (int rank = 0; rank < size(); ++rank)
    ranks_.push_back(std::make_unique<SimulatedRank>(*this, rank));
}

Simulation::~Simulation() = default;

void Simulation::start() {
  run([](SimulatedRank& rank) { return rank.device_.start(rank.world_, rank.self_); });
}

void Simulation::run(const Program& program) {
  uint64_t steps = 0;
  const auto settle = [&](SimulatedRank& rank) {
    if (++steps % 16384 == 0 && observer_) observer_();
    do {
      if (network_.now() >= rank.alarm_time_) rank.alarm_.set(rank.device_.scheduler());
    } while (rank.device_.progress().advance());
    rank.device_.progress().watches().ask_to_be_woken();
  };
  for (const std::unique_ptr<SimulatedRank>& rank : ranks_) {
    rank->program_ = program(*rank);
    rank->program_.start();
    settle(*rank);
  }
  for (int next = network_.advance(); next >= 0; next = network_.advance()) {
    if (const int after = network_.upcoming(); after >= 0) prefetch(ranks_[after].get());
    settle(*ranks_[next]);
  }

  std::exception_ptr failure;
  int stuck = 0;
  int first_stuck = 0;
  for (const std::unique_ptr<SimulatedRank>& rank : ranks_) {
    const Task task = std::move(rank->program_);
    if (!task.done() && stuck++ == 0) first_stuck = rank->rank_;
    try {
      task.rethrow();
    } catch (...) {
      if (!failure) failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
  if (stuck > 0)
    fail(Fault::internal, "deadlock: {} simulated ranks never ended, the first being rank {}",
         stuck, first_stuck);
}

void Simulation::finalize(const Program& last) {
  run([&last](SimulatedRank& rank) -> Task {
    if (last) co_await last(rank);
    co_await rank.device_.quiesce();
    rank.world_.reset();
    rank.self_.reset();
    co_await rank.device_.stop();
  });
  for (const std::unique_ptr<SimulatedRank>& rank : ranks_) {
    rank->device_.close();
    if (!rank->ledger_.is_zero())
      fail(Fault::internal, "rank {} still has {}", rank->rank_, rank->ledger_.describe());
  }
}

}  // namespace plumb
