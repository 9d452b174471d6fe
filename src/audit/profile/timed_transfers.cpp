#include "src/audit/profile/timed_transfers.hpp"

#include "device/platform/clock.hpp"

namespace plumb::audit {
namespace {

template <class End>
class TimedTransfer : public CheckedTransfer, Work {
 public:
  TimedTransfer(Visits& visits, Messenger& messenger, Activity activity)
      : visits_(visits), messenger_(messenger), activity_(std::move(activity)) {}

  // Once the transfer, or the one that the checks make in its place, has started.
  void watch(Ref<CheckedTransfer> checked = nullptr) {
    checked_ = std::move(checked);
    Signal& signal = checked_ ? checked_->done : own.done;
    if (signal.is_set()) return end(0);
    signal.then(*this);
  }

  void cancel() override { checked_ ? checked_->cancel() : messenger_.cancel(own); }
  void forsake() override {
    if (checked_) checked_->forsake();
  }
  void conclude() override {
    if (checked_) checked_->conclude();
    if (std::exchange(is_concluded_, true)) return;
    if (is_cancelled || has_failed)
      activity_.kind = Activity::never_waits;
    else
      learn_outcome();
    visits_.add(activity_);
  }

  End own;

 protected:
  virtual void learn_outcome() = 0;

  Visits& visits_;
  Messenger& messenger_;
  Activity activity_;

 private:
  void run() override { end(now_nanoseconds()); }
  void end(int64_t time) {
    activity_.done_at = time;
    is_cancelled = checked_ ? checked_->is_cancelled : own.cancelled();
    has_failed = checked_ ? checked_->has_failed : own.failed();
    if constexpr (std::is_same_v<End, Receive>)
      arrival = checked_ ? checked_->arrival : own.arrival();
    done.set(messenger_.scheduler());
  }

  Ref<CheckedTransfer> checked_;
  bool is_concluded_ = false;
};

// The copy comes first, so that it outlasts the send.
struct SendCopy {
  Scratch copy;
};

class TimedSend final : public SendCopy, public TimedTransfer<Send> {
 public:
  using TimedTransfer::TimedTransfer;

 private:
  void learn_outcome() override {
    if (activity_.done_at == 0) activity_.kind = Activity::never_waits;
  }
};

class TimedReceive final : public TimedTransfer<Receive> {
 public:
  TimedReceive(Visits& visits, Messenger& messenger, Activity activity, const MessageEnd& end)
      : TimedTransfer(visits, messenger, std::move(activity)),
        senders_(end.party.peers()),
        room_(end.buffer.bytes()) {}

 private:
  void learn_outcome() override {
    activity_.peer = visits_.rank_in_job((*senders_)[arrival.source]);
    activity_.kind = visits_.is_large(arrival.bytes) ? Activity::by_notes : Activity::until_done;
    activity_.bytes = std::min(arrival.bytes, room_);
    activity_.row->sums.bytes_received += activity_.bytes;
  }

  Ref<const ConnectionTable> senders_;
  size_t room_;
};

Activity activity_of(Visits& visits, const MessageEnd& end) {
  PartyState& state = visits.state_of(end.party);
  Activity activity{.row = &visits.row_of(end.party, state, end.site), .party = state};
  // A persistent request's start is charged to it too.
  if (const Visit* visit = visits.current(); visit && visit->site != end.site)
    visits.add({.row = activity.row, .done_at = 0});
  return activity;
}

}  // namespace

Activity count_send(Visits& visits, const MessageEnd& end) {
  Activity activity = activity_of(visits, end);
  activity.peer = visits.rank_in_job(end.destination);
  activity.bytes = end.buffer.bytes();
  visits.accounts().add_message(*activity.row, activity.peer, activity.bytes);
  visits.tell(activity.peer, activity.party.get(), visits.is_large(activity.bytes));
  return activity;
}

Ref<CheckedTransfer> timed_send(Visits& visits, Messenger& messenger, Checks* checks,
                                MessageEnd end, Checks::SendKind kind) {
  const bool is_synchronous = kind == Checks::SendKind::synchronous;
  Activity activity = count_send(visits, end);
  activity.kind =
      is_synchronous || visits.is_large(activity.bytes) ? Activity::by_notes : Activity::until_done;
  const auto timed = make_ref<TimedSend>(visits, messenger, std::move(activity));
  if (checks) {
    timed->watch(checks->send(std::move(end), kind));
    return timed;
  }
  Buffer data = end.buffer;
  if (!is_synchronous && messenger.try_send(end.destination, end.envelope, data)) {
    timed->own.done.set(messenger.scheduler());
  } else {
    if (kind == Checks::SendKind::replaced && data.bytes() != 0) {
      timed->copy = Scratch(messenger.pool(), data.bytes());
      data.pack(0, {timed->copy.data(), timed->copy.size()});
      data = {timed->copy.data(), timed->copy.size()};
    }
    messenger.start(timed->own, end.destination, end.envelope, data,
                    is_synchronous ? SendMode::synchronous : SendMode::standard);
  }
  timed->watch();
  return timed;
}

Ref<CheckedTransfer> timed_receive(Visits& visits, Messenger& messenger, Checks* checks,
                                   MessageEnd end, ClaimedMessage claimed) {
  const auto timed = make_ref<TimedReceive>(visits, messenger, activity_of(visits, end), end);
  if (checks) {
    timed->watch(checks->receive(std::move(end), std::move(claimed)));
    return timed;
  }
  if (claimed)
    messenger.start(timed->own, std::move(claimed), end.buffer);
  else
    messenger.start(timed->own, end.envelope, end.buffer);
  timed->watch();
  return timed;
}

}  // namespace plumb::audit
