#pragma once

#include "src/events/events.hpp"

namespace plumb {

// A call stack of the application's, as the audit numbers them.
using Site = uint32_t;

// One end of a point-to-point message.
struct MessageEnd {
  Party party;
  // As the messenger takes it: for a send the sender's rank, and for a receive perhaps wildcards.
  Envelope envelope;
  // Of a send.
  ProcessId destination{};
  Buffer buffer;
  Portion data;
  Site site = 0;
  // The application runs on while it is pending, and so could touch the buffer.
  bool is_nonblocking = false;
};

// One partition of a send, or all those of a receive.
struct Partitions {
  Party party;
  ProcessId peer;
  Buffer buffer;
  bool are_received;
  Site site;
};

// The audit's hold on the buffers of a pending operation. To destroy it only lets go.
class BufferHold : public Counted {
 public:
  // The application has learnt that the operation is over. This may come more than once.
  virtual void conclude() = 0;
};

// A send or receive that the audit carries out.
class CheckedTransfer : public BufferHold {
 public:
  virtual void cancel() = 0;
  // The application has freed it, and will never learn of its end.
  virtual void forsake() = 0;

  Signal done;
  // What a Send or Receive would say, once it is done.
  bool is_cancelled = false;
  bool has_failed = false;
  Arrival arrival;
};

// One call that reads or writes another rank's window.
struct WindowAccess {
  enum Kind : uint8_t { get, put, accumulate, compare_and_swap };

  Party window;
  int target;
  Kind kind;
  // Of an accumulation.
  Operator op = Operator::replace;
  // Its addresses are offsets in the target's window.
  Buffer place;
  // The caller's memory. The first two are read, and the last is written.
  Buffer operand;
  Buffer comparand;
  Buffer result;
  // A request ends it at the origin, with no synchronization.
  bool has_request = false;
};

// One call that opens or closes an epoch, or completes accesses.
struct WindowSync {
  enum Kind : uint8_t {
    fence,
    post,
    wait,
    start,
    complete,
    lock,
    unlock,
    flush,
    flush_local,
    free
  };
  static constexpr int all = -1;

  Party window;
  Kind kind;
  // Of the passive kinds; perhaps `all`.
  int target = all;
  // Of a post or a start.
  std::vector<int> group;
  // What the application asserts.
  bool no_precede = false;
  bool no_put = false;
};

// What the audit does in a call's place, to check or to time buffers, messages and windows. Unlike
// events, these take part in the call. Each is called under the lock, and may end the job for a
// mistake.
class Checks {
 public:
  // Of the thread's current call.
  virtual Site site() = 0;

  enum class SendKind {
    standard,
    synchronous,
    // The buffer is the receive's too, so it is copied first.
    replaced,
  };
  virtual Ref<CheckedTransfer> send(MessageEnd end, SendKind kind) = 0;
  // For a send whose data the caller moves itself.
  virtual void announce(const MessageEnd& end) = 0;
  // `claimed` is null unless a probe has matched the message.
  virtual Ref<CheckedTransfer> receive(MessageEnd end, ClaimedMessage claimed) = 0;
  // The message that a receive would take now, or null. It may wait for a moment.
  virtual const Message* probe(const Party& party, const Envelope& pattern) = 0;

  // A run of a nonblocking or persistent collective is starting.
  virtual Ref<BufferHold> hold(const CollectiveArguments& arguments, Site site) = 0;
  // They are starting. Null if there is no need to hold them.
  virtual Ref<BufferHold> hold(const Partitions& partitions) = 0;

  // Its epoch has admitted it, and no data has moved. Null unless it has a request.
  virtual Ref<BufferHold> accessing(const WindowAccess& access) = 0;
  // Before the call does its work, and after that if it has raised no error.
  virtual void synchronizing(const WindowSync& sync) = 0;
  virtual void synchronized(const WindowSync& sync) = 0;

  enum class Threads { only_this, one_at_a_time };
  // The application has promised which threads will call.
  virtual void limit_threads(Threads threads, const char* level_name) = 0;

 protected:
  ~Checks() = default;
};

}  // namespace plumb
