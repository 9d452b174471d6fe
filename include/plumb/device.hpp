// Plumb's device on its own: geometries, messages and collectives, without MPI or beside it. This
// header includes all the others but <plumb/mpi.hpp>. Any thread may make any call, and failures
// throw plumb::v1::Error.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "plumb/geometry.hpp"

#pragma GCC visibility push(default)
namespace plumb::v1 {

// What a device has yet to give back. Beside MPI, all but `requests` count MPI's too.
struct Ledger {
  int64_t geometries = 0;
  int64_t context_ids = 0;
  int64_t connection_tables = 0;
  int64_t algorithm_tables = 0;
  int64_t node_areas = 0;
  // Those that are pending or prepared.
  int64_t requests = 0;
  bool operator==(const Ledger&) const = default;
};

// How the ranks of a job that another runtime has started find each other.
struct Bootstrap {
  int rank = 0;
  int size = 1;
  // Gives each rank's `mine`, which is as long on all, to every rank, in rank order. It is called a
  // few times, and only while the device is constructed.
  std::function<void(std::span<const std::byte> mine, std::span<std::byte> all)> all_gather;
};

// One rank. The constructors are collective over the job.
class Device {
 public:
  // Joins the job that started this process, with the PLUMB_* settings of its environment. MPI and
  // every Device that is made in this way share one device, each with a world of its own. It runs
  // until the last of them is finalized.
  Device();
  // If that device is running already, these must agree with its settings.
  explicit Device(const Settings& settings);
  // A device apart, in the job that `bootstrap` describes. Ending the job when a rank dies is left
  // to whoever started it.
  explicit Device(const Bootstrap& bootstrap, const Settings& settings = {});
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  // A device that was not finalized is left as it is, and the launcher ends the job. A device apart
  // gives back all that it has, without a word to the other ranks.
  ~Device();

  Geometry& world();
  Geometry& self();
  // Moves messages and runs callbacks. True if anything happened.
  bool progress();
  // Makes progress until the task has ended, and throws what it threw.
  void run(Task task);
  // Seconds since some moment; in a simulation, the model's.
  double time() const;

  // Geometries whose destroy callback has not run, the two predefined ones included.
  int64_t live_geometries() const;
  // It may be read after `finalize`, and is then zero unless the device is shared and still runs.
  Ledger ledger() const;

  // Collective over the job. Lets the requests that have callbacks end, cancelling receives that no
  // message matches, and runs the remaining callbacks. If the caller still holds a geometry or a
  // pending request, it throws and leaves the device usable; under PLUMB_LEAKS, after the report.
  void finalize();
  // Prints the message, and ends the whole job with that status.
  [[noreturn]] void abort(int status, std::string_view message);

 private:
  friend struct Internals;
  struct [[gnu::visibility("hidden")]] State;
  explicit Device(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

// Runs a job in this process, with no launcher: a thread for each rank, which makes a device, calls
// `rank_main`, and finalizes the device unless that has. If a rank throws, the others' waits fail,
// and this throws the first exception.
void run_in_threads(int ranks, const std::function<void(Device&)>& rank_main,
                    const Settings& settings = {});

// The same in the calling thread, on a model of a cluster. A rank may only await: blocking calls
// and polling loops are refused, and so is `finalize`, which follows its task. Ranks that wait for
// ever are an error.
void run_simulated(int ranks, int ranks_per_node, const std::function<Task(Device&)>& rank_main,
                   const Settings& settings = {});

}  // namespace plumb::v1
#pragma GCC visibility pop
