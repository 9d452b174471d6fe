// Plumb's device on its own: geometries, messages and collectives, without MPI.
// Start programs with plumbrun or a PMIx launcher. Use a device from one thread at a time.
// Failures throw std::exception, with the cause in what().
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>

#pragma GCC visibility push(default)
namespace plumb::v1 {

enum class Combine { sum, product, minimum, maximum };

// An ordered set of processes with a message space of its own. All its members make its
// collective calls in the same order. It must be destroyed before its device is finalized.
class Geometry {
 public:
  Geometry(Geometry&& other) noexcept;
  Geometry& operator=(Geometry&& other) noexcept;
  // The same as `destroy` with no callback.
  ~Geometry();

  int rank() const;
  int size() const;

  // Collective.
  Geometry duplicate();
  // Collective. Ranks of one colour form a geometry, ordered by key; a negative colour gets none.
  std::optional<Geometry> split(int colour, int key);
  // Local, and returns at once. `done` runs exactly once, from a later call on the device, when
  // the context ID and tables have been given back. It must not throw.
  void destroy(std::function<void()> done = nullptr);

  void barrier();
  void broadcast(std::span<std::byte> data, int root);
  void all_gather(std::span<const std::byte> mine, std::span<std::byte> all);
  void all_reduce(std::span<double> values, Combine how);
  void all_reduce(std::span<int64_t> values, Combine how);

  // Tags are not negative. `receive` returns the message's size.
  void send(std::span<const std::byte> data, int to, int tag);
  size_t receive(std::span<std::byte> into, int from, int tag);

 private:
  friend class Device;
  struct [[gnu::visibility("hidden")]] State;
  explicit Geometry(std::unique_ptr<State> state);
  State& state() const;
  std::unique_ptr<State> state_;
};

class Device {
 public:
  // Joins the job that started this process, with the PLUMB_* settings of its environment.
  // Collective over the job.
  Device();
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  // A device that was not finalized is left as it is, and the launcher ends the job.
  ~Device();

  Geometry& world();
  // Moves messages and runs destroy callbacks. True if anything happened.
  bool progress();
  // Geometries whose destroy callback has not run, the two predefined ones included.
  int64_t live_geometries() const;
  // Collective over the job. Runs the remaining callbacks. Throws, before it does anything else,
  // if the caller still holds a geometry.
  void finalize();

 private:
  struct [[gnu::visibility("hidden")]] State;
  State& state() const;
  std::unique_ptr<State> state_;
};

}  // namespace plumb::v1
#pragma GCC visibility pop
