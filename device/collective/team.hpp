#pragma once

#include "device/collective/view.hpp"

namespace plumb {

// As a peer, makes that half of a step do nothing.
inline constexpr int nobody = -1;

// One collective call in flight. All its messages carry one tag: those between two ranks match in
// the order sent. Make it when the call is made, not when its coroutine first runs, so that tags
// follow call order.
class Operation {
 public:
  enum Form {
    // The caller waits for it, so a step may spin briefly on its peer instead of suspending.
    blocking,
    nonblocking,
    persistent,
  };

  Operation(View& view, Form form)
      : Operation(view, form, Channel::collective,
                  form == blocking      ? view.next_tag()
                  : form == nonblocking ? view.next_nonblocking_tag()
                                        : view.next_persistent_tag()) {}
  // A blocking exchange of the library's own, such as a step in making a communicator.
  enum Internal { internal };
  Operation(View& view, Internal)
      : Operation(view, blocking, Channel::collective, view.next_internal_tag()) {}
  // Outside the view's sequence of collectives.
  Operation(View& view, Form form, Channel channel, int tag)
      : pin_(view),
        entry_(view.services().ledger),
        envelope_{view.context().on(channel), view.rank(), tag},
        form_(form) {}

  View& view() const { return pin_.view(); }
  Form form() const { return form_; }
  // The order of calls that it belongs to, if members run those one at a time, as an area needs.
  enum class Sequence { none, application, internal };
  Sequence sequence() const {
    if (form_ != blocking || envelope_.context.channel() != Channel::collective)
      return Sequence::none;
    return envelope_.tag >= 0 ? Sequence::application : Sequence::internal;
  }

  // A message that is too long is cut, and the algorithm goes on, so that no peer hangs. This
  // throws Fault::truncated for it afterwards, and forgets it.
  void check() {
    if (flaw_ != Flaw::none) [[unlikely]]
      throw_flaw();
  }
  void note_truncation() { flaw_ = Flaw::truncated; }
  void note_failed_copy() { flaw_ = Flaw::failed_copy; }

 private:
  friend class Team;
  friend class Step;
  friend class Batch;
  enum class Flaw : uint8_t { none, truncated, failed_copy };
  [[noreturn]] void throw_flaw();
  void inspect(const Receive& receive);

  View::Pin pin_;
  LedgerEntry<Resource::operation> entry_;
  Envelope envelope_;
  Form form_;
  Flaw flaw_ = Flaw::none;
};

// At most one send and one receive, to be awaited at once. Small messages go straight to and from
// the peer's lane, with no request and no matching; only a step that must wait allocates.
class [[nodiscard]] Step {
 public:
  // Peers are ranks of the operation's view.
  Step(Operation& operation, int to, const Buffer& data, int from, const Buffer& into);
  Step(const Step&) = delete;
  Step& operator=(const Step&) = delete;
  ~Step() {
    if (pending_) release();
  }

  bool await_ready() const { return pending_ == nullptr; }
  void await_suspend(std::coroutine_handle<TaskPromise> coroutine);
  void await_resume() const {}

 private:
  struct Pending;
  Pending& pending(Operation& operation);
  void release();
  Pending* pending_ = nullptr;
};

// The ranks that run an algorithm: a whole view, or some of it. Cheap to copy. It must be the first
// parameter of an algorithm's coroutine, so that the frame is pooled.
class Team {
 public:
  explicit Team(Operation& operation)
      : operation_(&operation), rank_(operation.view().rank()), size_(operation.view().size()) {}
  // `ranks` are ranks of the view, and must outlive the team. `rank` is the caller's place among
  // them, or `nobody` for a team that it only talks to.
  Team(Operation& operation, const RankMap& ranks, int rank)
      : operation_(&operation), ranks_(&ranks), rank_(rank), size_(ranks.size()) {}

  int rank() const { return rank_; }
  int size() const { return size_; }
  // Round the ring, for 0 <= distance <= size.
  int ahead(int distance) const { return wrap(rank_ + distance); }
  int behind(int distance) const { return wrap(rank_ + size_ - distance); }

  int after(int rank) const { return rank + 1 == size_ ? 0 : rank + 1; }
  int before(int rank) const { return (rank == 0 ? size_ : rank) - 1; }

  Step send(int to, const Buffer& data = {}) const { return exchange(to, data, nobody, {}); }
  Step receive(int from, const Buffer& into = {}) const { return exchange(nobody, {}, from, into); }
  Step exchange(int to, int from) const { return exchange(to, {}, from, {}); }
  Step exchange(int to, const Buffer& data, int from, const Buffer& into) const {
    return {*operation_, view_rank(to), data, view_rank(from), into};
  }

  // The two halves of a step, where they need no request; false if they do. Taking is for blocking
  // operations, and `use` is as for Messenger::try_take.
  bool try_send(int to, const Buffer& data) const {
    return services().messenger.try_send(process(to), operation_->envelope_, data);
  }
  template <class Use>
  bool try_take(int from, Use use) const {
    const Envelope& own = operation_->envelope_;
    return services().progress.take_soon(process(from), {own.context, view_rank(from), own.tag},
                                         use);
  }

  Scratch scratch(size_t bytes) const { return {pool(), bytes}; }
  Pool& pool() const { return services().pool; }
  Services& services() const { return view().services(); }
  Operation& operation() const { return *operation_; }
  View& view() const { return operation_->view(); }
  bool is_whole_view() const { return ranks_ == nullptr; }
  int view_rank(int rank) const { return ranks_ && rank != nobody ? (*ranks_)[rank] : rank; }
  ProcessId process(int rank) const { return view().members()[view_rank(rank)]; }
  // Where `services().cross_process_copy` holds, and `rank` is another rank on this node.
  RemoteMemory& memory_of(int rank) const {
    return *services().messenger.connections()[process(rank)].link->memory();
  }

 private:
  int wrap(int rank) const { return rank >= size_ ? rank - size_ : rank; }

  Operation* operation_;
  const RankMap* ranks_ = nullptr;
  int rank_;
  int size_;
};

// Any number of messages in flight together. Await `finish` or `shrink_to(0)` before it ends.
class Batch {
 public:
  explicit Batch(Team team) : team_(team) {}
  ~Batch() {
    if (count_ != 0) abandon();
  }

  void send(int to, const Buffer& data);
  void receive(int from, const Buffer& into);
  // Waits for the oldest until at most `in_flight` of those started are left.
  Task shrink_to(size_t in_flight) { return count_ > in_flight ? await_oldest(in_flight) : Task(); }
  Task finish() { return shrink_to(0); }
  Pool& pool() const { return team_.pool(); }

 private:
  struct Item;
  Task await_oldest(size_t in_flight);
  void abandon();
  Item& add();
  void remove(Item& item);

  Team team_;
  List<Item, Batch> items_;
  size_t count_ = 0;
};

}  // namespace plumb
