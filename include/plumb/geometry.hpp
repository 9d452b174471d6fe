// Sets of processes, and the operations on them.
#pragma once

#include <initializer_list>
#include <memory>
#include <optional>
#include <vector>

#include "plumb/algorithms.hpp"
#include "plumb/request.hpp"

#pragma GCC visibility push(default)
namespace plumb::v1 {

// Ranks of a parent, in the order that they will have in its child.
class Ranks {
 public:
  Ranks(std::initializer_list<int> ranks) : list_(ranks) {}
  Ranks(std::vector<int> ranks) : list_(std::move(ranks)) {}
  // It takes no memory for each rank, and neither does the geometry.
  static Ranks range(int first, int count, int stride = 1) {
    Ranks ranks{};
    ranks.range_ = {first, count, stride};
    return ranks;
  }

 private:
  friend struct Internals;
  struct Stride {
    int first;
    int count;
    int stride;
  };
  std::vector<int> list_;
  std::optional<Stride> range_;
};

enum class Level { node, package, numa_node, l3_cache, l2_cache, l1_cache, core, hardware_thread };

// Names one geometry in all jobs, and is never used again. The children of one split share it.
struct ContextId {
  uint32_t job = 0;
  uint32_t issuer = 0;
  uint64_t serial = 0;
  bool operator==(const ContextId&) const = default;
};

struct Member {
  // Its rank in its own job, and its node there, counting from 0.
  int job_rank = 0;
  int node = 0;
  // How this rank reaches it: "loopback", "shm", "ofi", "socket" or "sim".
  std::string_view transport;
  // A connection opens when it is first used.
  bool is_connected = false;
};

class Creation;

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
  ContextId context() const;
  Member member(int rank) const;
  // A duplicate shares its parent's connection table, which says what process each rank is.
  bool shares_connection_table(const Geometry& other) const;
  // All geometries of one shape share an algorithm table.
  bool shares_algorithm_table(const Geometry& other) const;
  // Local. For the audit's reports.
  void set_name(std::string_view name);

  // These are collective over this geometry, and a rank that is in no child gets none.
  Geometry duplicate();
  // Ranks of one colour form a geometry, ordered by key; a negative colour gets none.
  std::optional<Geometry> split(int colour, int key);
  // The same for ranks that are bound within one object of that level.
  std::optional<Geometry> split_by(Level level, int key = 0);
  // Ranks may pass different sets, if those do not overlap.
  std::optional<Geometry> create(const Ranks& ranks);
  Creation start_duplicate();
  Creation start_split(int colour, int key);
  Creation start_split_by(Level level, int key = 0);
  Creation start_create(const Ranks& ranks);

  // Local, and returns at once. Operations that are under way go on. `done` runs when they have
  // ended and the context ID, tables and node areas have been given back; request.hpp has its
  // contract.
  void destroy(std::function<void()> done = nullptr);
  Request start_destroy();

  // Blocking.
  void run(const Call& call);
  Status run(const Transfer& transfer);
  // Nonblocking.
  Request start(const Call& call);
  Request start(const Transfer& transfer);
  // Persistent: the request does nothing until `Request::start`, and keeps the geometry from
  // ending. To prepare a Call is collective.
  Request prepare(const Call& call);
  Request prepare(const Transfer& transfer);
  // Makes progress, and tells of a message that such a receive would take now.
  std::optional<Status> probe(int from = any_source, int tag = any_tag);

  // Short forms of `run`.
  void barrier();
  void broadcast(std::span<std::byte> data, int root);
  void all_gather(std::span<const std::byte> mine, std::span<std::byte> all);
  void all_reduce(std::span<double> values, Combine how);
  void all_reduce(std::span<int64_t> values, Combine how);
  void send(std::span<const std::byte> data, int to, int tag);
  // Returns the message's size.
  size_t receive(std::span<std::byte> into, int from, int tag);

  AlgorithmTable algorithms() const;
  // Of the call's blocking form.
  Query query(const Call& call) const;
  // Local, but all ranks must do alike. Puts rules before the table's, for this geometry and its
  // later duplicates: "ring", say, or "flat@..4K,knomial:8". An empty text takes them away.
  void pin(Collective collective, std::string_view algorithms);

 private:
  friend class Device;
  friend struct Internals;
  struct [[gnu::visibility("hidden")]] State;
  explicit Geometry(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

// A geometry that is being made.
class Creation : public Request {
 public:
  // Waits, and hands the geometry over.
  std::optional<Geometry> take();
  void then(std::function<void(const Status&, std::optional<Geometry>)> callback);

  // `co_await creation` gives what `take` would.
  struct Awaiter : Request::Awaiter {
    using Request::Awaiter::Awaiter;
    std::optional<Geometry> await_resume() {
      Request::Awaiter::await_resume();
      return static_cast<Creation&>(request_).take();
    }
  };
  Awaiter operator co_await() { return Awaiter(*this); }
};

}  // namespace plumb::v1
#pragma GCC visibility pop
