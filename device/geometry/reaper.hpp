#pragma once

#include "device/geometry/geometry.hpp"

namespace plumb {

// Ends the geometries that have been destroyed and have no operation left, and runs their
// callbacks. This is the one place that gives back a geometry's context ID and tables.
class Reaper final : Work {
 public:
  explicit Reaper(Scheduler& scheduler) : scheduler_(scheduler) {}

  // A geometry has been destroyed, and will come to `collect` once it is unpinned.
  void expect() {
    ++expected_;
    none_left_.clear();
  }
  void collect(Geometry& geometry);
  // Also called before each creation, so that a loop which never waits stays flat.
  void reap();
  bool has_work() const { return !collected_.empty(); }
  Task drain();

 private:
  void run() override { reap(); }

  Scheduler& scheduler_;
  List<Geometry, Geometry> collected_;
  int64_t expected_ = 0;
  bool reaping_ = false;
  Signal none_left_;
};

}  // namespace plumb
