#pragma once

#include <memory>

#include "device/collective/table/algorithm_table.hpp"
#include "device/collective/team.hpp"
#include "device/context/lease.hpp"

namespace plumb {

class Device;
class Geometry;

// Runs exactly once, from the progress engine and never inside `destroy`, after the geometry's last
// operation has ended and its context ID and tables have been given back.
struct DestroyCallback {
  void (*function)(void* cookie) = nullptr;
  void* cookie = nullptr;
};

struct DestroyGeometry {
  void operator()(Geometry* geometry) const;
};
// Letting go of it is `destroy` with no callback.
using OwnedGeometry = std::unique_ptr<Geometry, DestroyGeometry>;

// Returns at once, and involves no peer.
void destroy(OwnedGeometry geometry, DestroyCallback callback);

struct Refill;

// A child's place in its parent's lease. It is known at once unless the lease had run out.
class Reservation {
 public:
  Reservation(Reservation&& other) noexcept;
  ~Reservation();

  bool is_ready() const { return !refill_; }
  Task wait();
  // Once ready.
  const Grant& grant() const { return grant_; }

 private:
  friend class Geometry;
  Reservation();
  Grant grant_;
  Ref<Refill> refill_;
  uint32_t place_ = 0;
};

// A communicator as the device sees it. World and self are made and destroyed like any other.
class Geometry final : public View, ListNode<Geometry> {
 public:
  // Local. Throws Fault::exhausted past PLUMB_MAX_COMMUNICATORS. `rank` is the caller's own.
  static OwnedGeometry create(Device& device, const Grant& grant,
                              Ref<const ConnectionTable> members, int rank);

  Device& device() const { return device_; }
  // What an observer keeps for as long as the geometry lives.
  Ref<Counted>& observers_own() { return observers_own_; }

  // Collective, but sends no message within the lease, and never waits. The lease moves on even if
  // the child is never made, so a rank that fails stays in step with the others.
  Reservation reserve();
  // Local. Shares this geometry's tables.
  OwnedGeometry duplicate(const Grant& grant);

 private:
  friend struct DestroyGeometry;
  friend class Reaper;
  friend struct Refill;
  friend class List<Geometry, Geometry>;
  friend void destroy(OwnedGeometry geometry, DestroyCallback callback);
  Geometry(Device& device, const Grant& grant, Ref<const ConnectionTable> members, int rank,
           Ref<const AlgorithmTable> algorithms);
  ~Geometry() override;
  void unpinned() override;
  static void make_room(Device& device);

  Device& device_;
  Ref<const AlgorithmTable> table_;
  Lease lease_;
  Ref<Refill> refill_;  // while one is on its way
  Ref<Counted> observers_own_;
  uint32_t refills_ = 0;
  uint32_t delay_ = 0;
  DestroyCallback callback_;
  LedgerEntry<Resource::geometry> geometry_entry_;
  LedgerEntry<Resource::context> context_entry_;
};

}  // namespace plumb
