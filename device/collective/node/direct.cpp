#include "device/collective/node/direct.hpp"

namespace plumb {

DirectAccess::DirectAccess(Team team, const Call& call)
    : team_(team),
      seal_(0xd1ec7ed0ffe25ea1 ^ call.bytes),
      made_(team.pool(), team.size()),
      taken_(team.pool(), team.size()),
      news_for_peer_(team.pool(), team.size()),
      news_for_all_(call.reduction && call.in.data() == call.out.data() ? overwrites_input : 0) {}

void DirectAccess::offer(int peer, const Buffer& readable, const Buffer& writable) {
  use(readable);
  use(writable);
  made_[peer].readable = {reinterpret_cast<uintptr_t>(readable.data()), readable.bytes()};
  made_[peer].writable = {reinterpret_cast<uintptr_t>(writable.data()), writable.bytes()};
}

Task DirectAccess::open() {
  Batch sends(team_);
  for (int distance = 1; distance < team_.size(); ++distance) {
    Offer& offer = made_[team_.ahead(distance)];
    offer.seal = usable_ ? seal_ : 0;
    sends.send(team_.ahead(distance), Buffer::of(offer));
  }
  for (int distance = 1; distance < team_.size(); ++distance) {
    const int peer = team_.behind(distance);
    co_await team_.receive(peer, Buffer::of(taken_[peer]));
    if (taken_[peer].seal != seal_) usable_ = false;
  }
  co_await sends.finish();
}

void DirectAccess::read(int peer, size_t offset, const Buffer& into) {
  const Stretch& stretch = taken_[peer].readable;
  if (into.bytes() == 0 || news_for_all_ & refused) return;
  if (!stretch.holds(offset, into.bytes())) return team_.operation().note_truncation();
  const bool copied =
      team_.services().cross_process_copy &&
      team_.memory_of(peer).read(RemoteRange{stretch.address + offset, into.bytes()}, into.data());
  news_for_all_ |= copied ? has_copied : refused;
}

void DirectAccess::write(int peer, size_t offset, const Buffer& data) {
  const Stretch& stretch = taken_[peer].writable;
  if (data.bytes() == 0 || news_for_all_ & refused) return;
  if (!stretch.holds(offset, data.bytes())) {
    news_for_peer_[peer] = too_long;
    return;
  }
  const bool copied =
      team_.services().cross_process_copy &&
      team_.memory_of(peer).write(RemoteRange{stretch.address + offset, data.bytes()}, data.data());
  news_for_all_ |= copied ? has_copied : refused;
}

void DirectAccess::reduce(const Reduction* reduction, size_t offset, const Buffer& own,
                          const Buffer& out) {
  Partial partial(pool(), reduction, own, out);
  for (int distance = 1; distance < team_.size(); ++distance) {
    read(team_.ahead(distance), offset, partial.landing());
    if (news_for_all_ & refused) return;
    partial.absorb(false);
  }
  partial.settle();
}

Task DirectAccess::close() {
  Batch sends(team_);
  for (int distance = 1; distance < team_.size(); ++distance) {
    uint8_t& news = news_for_peer_[team_.ahead(distance)];
    news |= news_for_all_;
    sends.send(team_.ahead(distance), Buffer::of(news));
  }
  uint8_t heard = news_for_all_;
  for (int distance = 1; distance < team_.size(); ++distance) {
    uint8_t news = 0;
    co_await team_.receive(team_.behind(distance), Buffer::of(news));
    heard |= news;
  }
  co_await sends.finish();
  if (heard & too_long) team_.operation().note_truncation();
  if (!(heard & refused)) co_return;
  // The call can start again unless some of its input may be gone.
  if (heard & overwrites_input && heard & has_copied)
    team_.operation().note_failed_copy();
  else
    usable_ = false;
}

}  // namespace plumb
