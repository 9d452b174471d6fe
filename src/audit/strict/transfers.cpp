#include "src/audit/strict/transfers.hpp"

#include "device/platform/clock.hpp"
#include "src/audit/failure/failure.hpp"
#include "src/audit/report/wording.hpp"

namespace plumb::audit {
namespace {

constexpr int64_t one_second = 1'000'000'000;
// A nonblocking receive up to this size goes through a copy, so that a change to its buffer shows
// even if the message then overwrites it.
constexpr size_t largest_staged = size_t{1} << 20;

void when_set(Signal& signal, Work& work) {
  if (signal.is_set())
    work.run();
  else
    signal.then(work);
}

}  // namespace

class CheckedTransfers::Sending final : public CheckedTransfer, public ListNode<Sending>, Work {
 public:
  Sending(CheckedTransfers& all, MessageEnd end) : all_(all), end_(std::move(end)) {}

  void start(Checks::SendKind kind) {
    Device& device = all_.device_;
    const bool is_replaced = kind == Checks::SendKind::replaced;
    PendingBuffers::Use use = all_.buffers_.check(Footprint(end_.buffer), false, end_.site);
    if (end_.is_nonblocking && !is_replaced) hold_ = all_.buffers_.hold(std::move(use), true);
    if (all_.strict_) all_.strict_->signatures.announce(end_);

    const bool is_held = all_.strict_ && all_.longest_hold_ != 0 &&
                         kind != Checks::SendKind::synchronous &&
                         end_.buffer.bytes() <= all_.largest_buffered_ &&
                         device.directory().in_own_job(end_.destination) &&
                         !all_.strict_->verdicts.tolerates(end_.site) &&
                         !all_.warned_.contains(all_.sites_.innermost(end_.site));
    Buffer data = end_.buffer;
    if ((is_held || is_replaced) && data.bytes() != 0) {
      copy_ = Scratch(device.pool(), data.bytes());
      data.pack(0, {copy_.data(), copy_.size()});
      data = {copy_.data(), copy_.size()};
    }
    device.messenger().start(send_, end_.destination, end_.envelope, data,
                             is_held || kind == Checks::SendKind::synchronous
                                 ? SendMode::synchronous
                                 : SendMode::standard);
    held_since_ = all_.idle_time_;
    if (is_held) all_.held_.push_back(*Ref<Sending>(*this).disown());
    when_set(send_.done, *this);
  }

  bool is_overdue() const { return all_.idle_time_ - held_since_ >= all_.longest_hold_; }
  void let_go() {
    let_go_at_ = now_nanoseconds();
    done.set(all_.device_.scheduler());
  }

  void cancel() override {
    if (!done.is_set()) all_.device_.messenger().cancel(send_);
  }
  void conclude() override {
    is_concluded_ = true;
    if (hold_) hold_->conclude();
  }
  void forsake() override { hold_ = nullptr; }

 private:
  void run() override {
    const Ref<Sending> listed = Ref<Sending>::adopt(ListNode<Sending>::linked() ? this : nullptr);
    ListNode<Sending>::unlink();
    if (let_go_at_ != 0) return judge_release();
    is_cancelled = send_.cancelled();
    has_failed = send_.failed();
    done.set(all_.device_.scheduler());
  }

  void judge_release() {
    if (!is_concluded_ || now_nanoseconds() - let_go_at_ > all_.longest_hold_ / 20 ||
        !all_.warned_.insert(all_.sites_.innermost(end_.site)).second)
      return;
    all_.strict_->verdicts.warn(
        end_.site,
        fmt::format(
            "seems to depend on buffering: rank {} did not receive this send in {}, and did "
            "as soon as it was buffered",
            static_cast<int>(end_.destination),
            counted(all_.longest_hold_ / one_second, "second")));
  }

  CheckedTransfers& all_;
  MessageEnd end_;
  Ref<PendingBuffers::Hold> hold_;
  Scratch copy_;
  Send send_;
  int64_t held_since_ = 0;
  int64_t let_go_at_ = 0;
  bool is_concluded_ = false;
};

class CheckedTransfers::Receiving final : public CheckedTransfer, Work {
 public:
  Receiving(CheckedTransfers& all, MessageEnd end) : all_(all), end_(std::move(end)) {}

  void start(ClaimedMessage claimed) {
    Messenger& messenger = all_.device_.messenger();
    const size_t room = end_.buffer.bytes();
    const bool is_staged =
        all_.strict_ && end_.is_nonblocking && room != 0 && room <= largest_staged;
    hold_ =
        all_.buffers_.hold(all_.buffers_.check(Footprint(end_.buffer), true, end_.site), is_staged);
    if (is_staged) stage_ = Scratch(all_.device_.pool(), room);
    posting_.pattern = end_.envelope;
    posting_.into = is_staged ? Buffer(stage_.data(), room) : end_.buffer;
    if (claimed) {
      if (all_.strict_) all_.strict_->wildcards.forget_probe();
      messenger.start(posting_.receive, std::move(claimed), posting_.into);
    } else if (all_.strict_) {
      all_.strict_->wildcards.post(posting_, end_.party, end_.site);
    } else {
      messenger.start(posting_.receive, posting_.pattern, posting_.into);
    }
    when_set(posting_.receive.done, *this);
  }

  void cancel() override {
    was_asked_to_cancel_ = true;
    if (done.is_set()) return;
    if (!all_.strict_ || !all_.strict_->wildcards.withdraw(posting_))
      return all_.device_.messenger().cancel(posting_.receive);
    is_cancelled = true;
    done.set(all_.device_.scheduler());
  }
  void conclude() override {
    if (hold_) hold_->conclude();
    if (!sides_of_truncation_.empty()) note_sides_of_error(sides_of_truncation_);
    is_concluded_ = true;
  }
  void forsake() override {
    hold_ = nullptr;
    if (is_concluded_ || was_asked_to_cancel_ || !all_.strict_) return;
    CallSites& sites = all_.sites_;
    all_.strict_->verdicts.convict(
        "an active receive was freed, so the program cannot know when it ends",
        {sites.subject(end_.site, "", "it was started by"),
         sites.subject(sites.current(), "", "and freed by")});
  }

 private:
  void run() override {
    const Receive& receive = posting_.receive;
    is_cancelled = receive.cancelled();
    has_failed = receive.failed();
    arrival = receive.arrival();
    if (all_.strict_ && !is_cancelled && !has_failed) deliver();
    done.set(all_.device_.scheduler());
  }

  void deliver() {
    sides_of_truncation_ = all_.strict_->signatures.compare(end_, arrival, posting_.into);
    const Buffer filled = end_.buffer.cut_to(arrival.bytes);
    if (hold_) hold_->verify();
    if (stage_.data()) filled.unpack(0, {stage_.data(), filled.bytes()});
    stage_ = {};
    if (hold_ && end_.is_nonblocking) hold_->seal(Footprint(filled));
  }

  CheckedTransfers& all_;
  MessageEnd end_;
  Ref<PendingBuffers::Hold> hold_;
  Scratch stage_;
  Wildcards::Posting posting_;
  std::vector<Subject> sides_of_truncation_;
  bool was_asked_to_cancel_ = false;
  bool is_concluded_ = false;
};

CheckedTransfers::CheckedTransfers(Device& device, CallSites& sites, PendingBuffers& buffers,
                                   Strict* strict)
    : device_(device),
      sites_(sites),
      buffers_(buffers),
      strict_(strict),
      // A larger one waits for its receive anyway.
      largest_buffered_(8 * device.settings().integer("PLUMB_EAGER_LIMIT")),
      longest_hold_(device.settings().integer("PLUMB_CHECK_HOLD_SECONDS") * one_second) {}

CheckedTransfers::~CheckedTransfers() {
  for (List<Sending, Sending>* list : {&held_, &let_go_})
    while (Sending* sending = list->pop_front()) Ref<Sending>::adopt(sending);
}

Ref<CheckedTransfer> CheckedTransfers::send(MessageEnd end, Checks::SendKind kind) {
  const auto sending = make_ref<Sending>(*this, std::move(end));
  sending->start(kind);
  return sending;
}

Ref<CheckedTransfer> CheckedTransfers::receive(MessageEnd end, ClaimedMessage claimed) {
  const auto receiving = make_ref<Receiving>(*this, std::move(end));
  receiving->start(std::move(claimed));
  return receiving;
}

void CheckedTransfers::note_idleness() {
  // Longer than a waiting thread sleeps. A longer gap was spent outside.
  constexpr int64_t longest_gap = one_second / 5;
  const int64_t now = now_nanoseconds();
  idle_time_ += std::min(now - std::exchange(last_idle_, now), longest_gap);
  while (held_.first() && held_.first()->is_overdue()) {
    Sending& sending = *held_.pop_front();
    let_go_.push_back(sending);
    sending.let_go();
  }
}

}  // namespace plumb::audit
