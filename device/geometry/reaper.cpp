#include "device/geometry/reaper.hpp"

namespace plumb {

void Reaper::collect(Geometry& geometry) {
  collected_.push_back(geometry);
  if (!linked()) scheduler_.defer(*this);
}

void Reaper::reap() {
  // A callback may create, and so come back here.
  if (std::exchange(reaping_, true)) return;
  List<Geometry, Geometry> held_back;
  while (Geometry* geometry = collected_.pop_front()) {
    if (geometry->delay_ > 0) {
      --geometry->delay_;
      held_back.push_back(*geometry);
      continue;
    }
    const DestroyCallback callback = geometry->callback_;
    delete geometry;
    if (callback.function) callback.function(callback.cookie);
    if (--expected_ == 0) none_left_.set(scheduler_);
  }
  while (Geometry* geometry = held_back.pop_front()) collected_.push_back(*geometry);
  unlink();
  if (has_work()) scheduler_.defer_to_next_round(*this);
  reaping_ = false;
}

Task Reaper::drain() {
  while (expected_ > 0) co_await none_left_;
}

}  // namespace plumb
