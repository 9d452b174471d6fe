#pragma once

#include <functional>

#include "device/geometry/device.hpp"
#include "device/transport/node_memory.hpp"
#include "device/transport/sim/network.hpp"

// This folder runs a whole job of devices in one thread, for the tests and for `plumb simulate`.
namespace plumb {

class Simulation;
class SimulatedNodeMemory;

// One rank of a simulation.
class SimulatedRank {
 public:
  SimulatedRank(Simulation& simulation, int rank);
  ~SimulatedRank();

  int rank() const { return rank_; }
  Device& device() { return device_; }
  Geometry& world() { return *world_; }
  Geometry& self() { return *self_; }
  const Ledger& ledger() const { return ledger_; }
  // Lets simulated time pass for this rank's program. Its device goes on making progress.
  Task pause(double nanoseconds);

 private:
  friend class Simulation;
  Simulation& simulation_;
  int rank_;
  std::unique_ptr<Bootstrap> bootstrap_;
  std::unique_ptr<SimulatedNodeMemory> node_memory_;
  Lock lock_;
  Ledger ledger_;
  Device device_;
  OwnedGeometry world_;
  OwnedGeometry self_;
  double alarm_time_ = 0;
  Signal alarm_;
  Task program_;
};

// A whole job of real devices in one thread, on the `sim` transport. Programs are coroutines, and
// must await where a process would block: never Progress::wait or `run_now`.
class Simulation {
 public:
  using Program = std::function<Task(SimulatedRank&)>;

  Simulation(Ref<const Job> job, const NetworkModel& model = {}, Settings settings = {});
  ~Simulation();

  // Starts every device, and makes world and self.
  void start();
  // Runs the program on every rank until nothing more can happen. Throws what a program threw, or
  // Fault::internal if some never ended.
  void run(const Program& program);
  // Finalizes every device, straight after `last` has ended on its rank. Throws Fault::internal
  // unless every ledger then reads zero.
  void finalize(const Program& last = nullptr);

  // Called now and then during a run, for progress reports.
  void observe(std::function<void()> observer) { observer_ = std::move(observer); }

  int size() const { return job_->size(); }
  SimulatedRank& rank(int rank) { return *ranks_[rank]; }
  SimulatedNetwork& network() { return network_; }

 private:
  friend class SimulatedRank;
  Ref<const Job> job_;
  Settings settings_;
  SimulatedNetwork network_;
  // By node, where the model has areas.
  std::map<int, SharedMapping> node_memories_;
  std::vector<std::unique_ptr<SimulatedRank>> ranks_;
  std::function<void()> observer_;
};

}  // namespace plumb
