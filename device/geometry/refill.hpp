#pragma once

#include <optional>

#include "device/geometry/geometry.hpp"

namespace plumb {

// A geometry's next lease, on its way from rank 0. Children take their places in it meanwhile, so
// that the lease moves by call order alone. It keeps itself and the geometry alive until it is
// here.
struct Refill final : Counted, Work {
 public:
  // Becomes the geometry's refill, or its lease if there is no need to wait.
  static void start(Geometry& geometry, uint32_t children);

  bool is_spoken_for() const { return taken_ == children_; }
  uint32_t take_place() { return taken_++; }
  // Once `arrived`. Throws if the refill failed.
  Grant grant_at(uint32_t place) const;

  Signal arrived;

 private:
  Refill(Geometry& geometry, uint32_t children) : geometry_(geometry), children_(children) {}
  Task fetch();
  void run() override;

  Geometry& geometry_;
  uint32_t children_;
  uint32_t taken_ = 0;
  ContextId first_;
  std::optional<Operation> operation_;
  Signal fetched_;
  Task task_;
  Ref<Refill> self_;
};

}  // namespace plumb
