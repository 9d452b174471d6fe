#include "device/collective/team.hpp"

#include "device/core/error.hpp"

namespace plumb {

void Operation::throw_flaw() {
  if (std::exchange(flaw_, Flaw::none) == Flaw::truncated)
    fail(Fault::truncated, "another rank sent more data than this rank's arguments make room for");
  fail(Fault::unavailable, "data could not be moved from or to another rank");
}

void Operation::inspect(const Receive& receive) {
  if (receive.truncated()) note_truncation();
  if (receive.failed()) note_failed_copy();
}

struct Step::Pending final : Resumption {
  explicit Pending(Operation& owner) : operation(owner) {}

  Signal* outstanding() {
    if (receiving && !receive.done.is_set()) return &receive.done;
    return sending && !send.done.is_set() ? &send.done : nullptr;
  }
  void run() override {
    if (Signal* signal = outstanding()) return signal->then(*this);
    if (receiving) operation.inspect(receive);
    coroutine.resume();
  }

  Operation& operation;
  bool sending = false;
  bool receiving = false;
  Send send;
  Receive receive;
};

Step::Pending& Step::pending(Operation& operation) {
  if (!pending_)
    pending_ = new (operation.view().services().pool.allocate(sizeof(Pending))) Pending(operation);
  return *pending_;
}

void Step::release() {
  Pool& pool = pending_->operation.view().services().pool;
  pending_->~Pending();
  pool.release(std::exchange(pending_, nullptr), sizeof(Pending));
}

Step::Step(Operation& operation, int to, const Buffer& data, int from, const Buffer& into) {
  const ConnectionTable& members = operation.view().members();
  Services& services = operation.view().services();
  Messenger& messenger = services.messenger;
  try {
    if (to != nobody && !messenger.try_send(members[to], operation.envelope_, data)) [[unlikely]] {
      pending(operation).sending = true;
      messenger.start(pending_->send, members[to], operation.envelope_, data);
    }
    if (from != nobody) {
      const Envelope pattern{operation.envelope_.context, from, operation.envelope_.tag};
      const bool may_spin = operation.form_ == Operation::blocking && !pending_;
      Arrival arrival;
      const auto use = copying(into, arrival);
      if (may_spin ? !services.progress.take_soon(members[from], pattern, use)
                   : messenger.try_take(members[from], pattern, 1, use) != TakeResult::done) {
        pending(operation).receiving = true;
        messenger.start(pending_->receive, pattern, into);
      } else if (arrival.bytes > into.bytes()) [[unlikely]] {
        operation.note_truncation();
      }
    }
  } catch (...) {
    if (pending_) release();
    throw;
  }
  if (!pending_ || pending_->outstanding()) return;
  if (pending_->receiving) operation.inspect(pending_->receive);
  release();
}

void Step::await_suspend(std::coroutine_handle<TaskPromise> coroutine) {
  pending_->coroutine = coroutine;
  pending_->outstanding()->then(*pending_);
}

struct Batch::Item : ListNode<Batch> {
  bool sending = false;
  Send send;
  Receive receive;
};

void Batch::abandon() {
  while (Item* item = items_.first()) remove(*item);
}

Batch::Item& Batch::add() {
  Item& item = *new (pool().allocate(sizeof(Item))) Item;
  items_.push_back(item);
  ++count_;
  return item;
}

void Batch::remove(Item& item) {
  --count_;
  item.~Item();
  pool().release(&item, sizeof(Item));
}

void Batch::send(int to, const Buffer& data) {
  if (to == nobody || team_.try_send(to, data)) return;
  Messenger& messenger = team_.services().messenger;
  const Envelope& envelope = team_.operation().envelope_;
  Item& item = add();
  item.sending = true;
  messenger.start(item.send, team_.process(to), envelope, data);
}

void Batch::receive(int from, const Buffer& into) {
  if (from == nobody) return;
  const Envelope& own = team_.operation().envelope_;
  team_.services().messenger.start(add().receive, {own.context, team_.view_rank(from), own.tag},
                                   into);
}

Task Batch::await_oldest(size_t in_flight) {
  while (count_ > in_flight) {
    Item& oldest = *items_.first();
    Signal& done = oldest.sending ? oldest.send.done : oldest.receive.done;
    co_await done;
    if (!oldest.sending) team_.operation().inspect(oldest.receive);
    remove(oldest);
  }
}

}  // namespace plumb
