#pragma once

#include <array>

#include "device/geometry/geometry.hpp"
#include "device/geometry/sides.hpp"
#include "device/platform/clock.hpp"
#include "src/events/application_call.hpp"

// This folder is how MPI and the device's API tell the audit what the application does, in the
// device's terms, so that the audit knows neither.
namespace plumb {

// What an application can hold, and so leak: an index into these. MPI's kinds come first, in the
// order of <plumb/audit.h>.
using HeldKind = size_t;
inline constexpr std::array<std::string_view, 14> held_kinds = {
    "communicator", "group",         "datatype", "op",     "request", "message",      "info",
    "keyval",       "error handler", "file",     "window", "session", "memory block", "geometry"};
inline constexpr HeldKind held_request = 4;
inline constexpr HeldKind held_session = 11;
inline constexpr HeldKind held_memory = 12;
inline constexpr HeldKind held_geometry = 13;

// A communicator or geometry of the application's.
struct Party {
  // Such as `MPI_COMM_WORLD`, `communicator "rows"` and `an unnamed geometry of 4 ranks`.
  std::string label() const { return label_of(owner); }
  // Of the local group.
  int size() const { return sides ? sides->local->size() : geometry->size(); }
  // Those whom a rank argument names: the remote group, if there is one.
  const ConnectionTable& peers() const { return sides ? *sides->remote : geometry->members(); }

  // Stays the same for as long as it lives.
  const void* owner;
  std::string (*label_of)(const void* owner);
  // Null until a nonblocking duplicate has ended.
  Geometry* geometry;
  // In the local group.
  int rank;
  const Sides* sides = nullptr;
};

// Elements of one type: one block of a collective's buffer.
struct Portion {
  struct Typing {
    // Equal for equal sequences of basic types.
    uint64_t (*signature)(const Portion& portion);
    // It matches any type of the same size, as MPI_PACKED does.
    bool (*is_untyped)(const Portion& portion);
    std::string (*type_name)(const Portion& portion);
    // The signature of only its first bytes. It is needed only for a message that is checked.
    uint64_t (*signature_of_start)(const Portion& portion, size_t bytes);
  };
  size_t bytes() const { return element_bytes * count; }

  // Null where the arguments mean nothing on this rank.
  const Typing* typing = nullptr;
  int64_t count = 0;
  size_t element_bytes = 0;
  // The client's own, for `typing`.
  Ref<const Counted> type;
  int type_number = 0;
  // Null if the elements have no gaps. It lasts only as long as the call.
  const Layout* layout = nullptr;
};

// One rank's arguments to a collective.
struct CollectiveArguments {
  Party party;
  // Its address tells the call from others.
  const Call& call;
  // How many blocks a side has: one for each peer or neighbour, else 1, or 0 if it means nothing
  // here. A broadcast has only a receiving side, also at its root.
  int blocks_sent;
  int blocks_received;
  // Of a predefined op; a literal.
  std::string_view op_name;
  // Of a neighbourhood collective. A negative rank is no neighbour.
  std::span<const int> sources;
  std::span<const int> destinations;

  Portion portion(bool is_sent, int block) const { return portion_of(plan, is_sent, block); }
  const void* plan;
  Portion (*portion_of)(const void* plan, bool is_sent, int block);
};

// One call that reads or writes a file, or that all who have opened it make.
struct FileCall {
  Party file;
  // Empty for an independent call.
  std::optional<Operation::Form> collective;
  // As asked for, in memory.
  size_t bytes_written = 0;
  size_t bytes_read = 0;
};

// Hears of what the application does, and of what its device tells. Every part of the audit is one.
class Events : public Observer {
 public:
  // These three come with no lock taken, in any thread, and only to `call_listener`.
  virtual void entering(const ApplicationCall& /*call*/) {}
  virtual void leaving(const ApplicationCall& /*call*/) {}
  virtual void profiling_switched() {}

  // The rest come under the lock.

  // The application has been given something to free, or has freed it. `sites` starts at 0, and is
  // the listener's own. One thing may be given several times.
  virtual void acquired(HeldKind /*kind*/, uint32_t& /*sites*/) {}
  virtual void released(uint32_t& /*sites*/) {}

  // A call that makes a party from `parent`, and is collective over it, is starting.
  virtual void constructing(const Party& /*parent*/, Operation::Form /*form*/) {}
  virtual void constructed(const Party& /*party*/) {}
  virtual void freed(const void* /*owner*/) {}

  // The arguments have passed their local checks, and the call has not yet taken its place in the
  // party's order. This may communicate; it waits for peers only in the blocking form. A persistent
  // collective is announced once, when it is prepared.
  virtual void called(const CollectiveArguments& /*arguments*/, Operation::Form /*form*/) {}
  // Awaited before each run sends anything, so a check that needs the peers can hold back a
  // nonblocking call too.
  virtual Task admission(const Call& /*call*/) { return {}; }
  // One run has ended on this rank. It may be called from the progress engine, so it must not wait.
  // There is no algorithm for a neighbourhood collective, or for one between two groups.
  virtual void ended(const CollectiveArguments& /*arguments*/, Operation::Form /*form*/,
                     Choice /*choice*/, int64_t /*nanoseconds*/) {}

  // It has yet to wait for any other rank. This may communicate.
  virtual void using_file(const FileCall& /*call*/) {}

 protected:
  ~Events() = default;
};

// Runs a collective's task between its admission and its end.
template <class MakeTask>
Task run_observed(Team team, Events& events, CollectiveArguments arguments, Choice choice,
                  MakeTask make_task) {
  co_await events.admission(arguments.call);
  const int64_t start = now_nanoseconds();
  co_await make_task();
  events.ended(arguments, team.operation().form(), choice, now_nanoseconds() - start);
}

}  // namespace plumb
