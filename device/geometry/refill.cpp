#include "device/geometry/refill.hpp"

#include "device/collective/collectives.hpp"
#include "device/core/error.hpp"
#include "device/geometry/device.hpp"

namespace plumb {

void Refill::start(Geometry& geometry, uint32_t children) {
  const Ref<Refill> refill(new Refill(geometry, children));
  refill->task_ = refill->fetch();
  refill->operation_.emplace(geometry, Operation::nonblocking, Channel::collective,
                             View::internal_tag(View::Purpose::refill, geometry.refills_));
  refill->self_ = geometry.refill_ = refill;
  refill->task_.start(refill->fetched_, geometry.device().scheduler());
  if (!refill->fetched_.is_set()) return refill->fetched_.then(*refill);
  refill->run();
  refill->task_.rethrow();
}

Task Refill::fetch() {
  if (geometry_.rank() == 0) {
    try {
      first_ = geometry_.device().issuer().issue(children_);
    } catch (const Error&) {
      first_ = {};  // no job has the ID 0, so this tells every member
    }
  }
  co_await broadcast(Team(*operation_), Buffer::of(first_), 0);
  if (first_ == ContextId{}) fail(Fault::exhausted, "rank 0 has issued all of its context IDs");
}

void Refill::run() {
  const Ref<Refill> self = std::move(self_);
  if (geometry_.refill_ == self) {
    geometry_.refill_ = nullptr;
    if (first_ != ContextId{}) {
      geometry_.lease_ = Lease(first_, children_);
      geometry_.lease_.skip(taken_);
    }
  }
  arrived.set(geometry_.device().scheduler());
  operation_.reset();
}

Grant Refill::grant_at(uint32_t place) const {
  task_.rethrow();
  Lease lease(first_, children_);
  lease.skip(place);
  return lease.take();
}

}  // namespace plumb
