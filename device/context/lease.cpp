#include "device/context/lease.hpp"

#include <algorithm>

#include "device/core/error.hpp"

namespace plumb {

Lease::Lease(const Grant& grant, uint32_t limit) {
  if (grant.depth == 0) return;
  next_ = grant.context.plus(1);
  left_ = std::min(first_children, limit);
  depth_ = static_cast<uint32_t>(grant.depth - 1);
}

uint32_t Lease::refill_size(uint32_t earlier, uint32_t limit) {
  return std::min(limit, 64U << (2 * std::min(earlier, 7U)));
}

ContextId Issuer::issue(uint32_t grants) {
  const uint64_t ids = grants * Lease::ids_in_grant(Lease::full_depth);
  if (ids > left_) fail(Fault::exhausted, "this process has issued all of its context IDs");
  left_ -= ids;
  const ContextId first = next_;
  next_ = next_.plus(ids);
  return first;
}

}  // namespace plumb
