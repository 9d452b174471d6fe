#include "device/collective/node/direct.hpp"

#include "device/platform/cross_process.hpp"

namespace plumb {

DirectAccess::DirectAccess(Team team, size_t size)
    : team_(team),
      seal_(0xd1ec7ed0ffe25ea1 ^ size),
      made_(team.pool(), team.size()),
      taken_(team.pool(), team.size()),
      writes_(team.pool(), team.size()) {}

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
  if (into.bytes() == 0) return;
  if (!stretch.holds(offset, into.bytes()))
    team_.operation().note_truncation();
  else if (!read_process(team_.copyable_process(peer), stretch.address + offset, into.data(),
                         into.bytes()))
    read_failed_ = true;
}

void DirectAccess::write(int peer, size_t offset, const Buffer& data) {
  const Stretch& stretch = taken_[peer].writable;
  if (data.bytes() == 0) return;
  if (!stretch.holds(offset, data.bytes()))
    writes_[peer] = too_long;
  else if (!write_process(team_.copyable_process(peer), stretch.address + offset, data.data(),
                          data.bytes()))
    writes_[peer] = failed;
}

void DirectAccess::reduce(const Reduction* reduction, size_t offset, const Buffer& own,
                          const Buffer& out) {
  Partial partial(pool(), reduction, own, out);
  for (int distance = 1; distance < team_.size(); ++distance) {
    read(team_.ahead(distance), offset, partial.landing());
    partial.absorb(false);
  }
  partial.settle();
}

Task DirectAccess::close() {
  if (read_failed_) team_.operation().note_failed_copy();
  Batch sends(team_);
  for (int distance = 1; distance < team_.size(); ++distance) {
    Outcome& outcome = writes_[team_.ahead(distance)];
    if (read_failed_) outcome = failed;
    sends.send(team_.ahead(distance), Buffer::of(outcome));
  }
  for (int distance = 1; distance < team_.size(); ++distance) {
    const int peer = team_.behind(distance);
    Outcome outcome = failed;
    co_await team_.receive(peer, Buffer::of(outcome));
    if (outcome == too_long) team_.operation().note_truncation();
    if (outcome == failed) team_.operation().note_failed_copy();
  }
  co_await sends.finish();
}

}  // namespace plumb
