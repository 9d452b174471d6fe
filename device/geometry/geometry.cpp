#include "device/geometry/geometry.hpp"

#include "device/core/error.hpp"
#include "device/geometry/device.hpp"
#include "device/geometry/refill.hpp"

namespace plumb {

Geometry::Geometry(Device& device, const Grant& grant, Ref<const ConnectionTable> members, int rank,
                   Ref<const AlgorithmTable> algorithms)
    : View(device.shard_for(grant.context, *members), grant.context, members, rank),
      device_(device),
      table_(std::move(algorithms)),
      lease_(grant, device.lease_limit_),
      delay_(device.destroy_delay_),
      geometry_entry_(device.ledger()),
      context_entry_(device.ledger()) {
  algorithms_ = table_.get();
  ++device.owned_geometries_;
}

Geometry::~Geometry() = default;

void Geometry::make_room(Device& device) {
  if (device.reaper_.has_work()) device.reaper_.reap();
  if (device.owned_geometries_ >= device.geometry_limit_)
    fail(Fault::exhausted,
         "{} communicators are live, which is the limit; free some, or raise "
         "PLUMB_MAX_COMMUNICATORS",
         device.owned_geometries_);
}

OwnedGeometry Geometry::create(Device& device, const Grant& grant,
                               Ref<const ConnectionTable> members, int rank) {
  make_room(device);
  Ref<const AlgorithmTable> algorithms = device.algorithm_tables().intern(*members);
  return OwnedGeometry(
      new Geometry(device, grant, std::move(members), rank, std::move(algorithms)));
}

OwnedGeometry Geometry::duplicate(const Grant& grant) {
  make_room(device_);
  return OwnedGeometry(new Geometry(device_, grant, members_, rank_, table_));
}

Reservation Geometry::reserve() {
  Reservation reservation;
  if (lease_.empty()) [[unlikely]] {
    if (!refill_ || refill_->is_spoken_for())
      Refill::start(*this, Lease::refill_size(refills_++, device_.lease_limit_));
    if (lease_.empty()) {
      reservation.refill_ = refill_;
      reservation.place_ = refill_->take_place();
      return reservation;
    }
  }
  reservation.grant_ = lease_.take();
  return reservation;
}

void destroy(OwnedGeometry owned, DestroyCallback callback) {
  Geometry& geometry = *owned.release();
  geometry.callback_ = callback;
  --geometry.device_.owned_geometries_;
  geometry.device_.reaper_.expect();
  if (--geometry.pins_ == 0) geometry.unpinned();
}

void DestroyGeometry::operator()(Geometry* geometry) const { destroy(OwnedGeometry(geometry), {}); }

void Geometry::unpinned() {
  const WholeLock whole(device_.lock());
  device_.reaper_.collect(*this);
}

Reservation::Reservation() = default;
Reservation::Reservation(Reservation&& other) noexcept = default;
Reservation::~Reservation() = default;

Task Reservation::wait() {
  if (!refill_) co_return;
  co_await refill_->arrived;
  grant_ = refill_->grant_at(place_);
  refill_ = nullptr;
}

}  // namespace plumb
