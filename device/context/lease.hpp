#pragma once

#include "device/context/context_id.hpp"

namespace plumb {

// A new geometry's ID. The IDs that follow it, as many as `depth` implies, are its first lease.
// It has no padding, and may be sent as bytes.
struct Grant {
  ContextId context;
  uint64_t depth = 0;
};

// A range of IDs that all members of a geometry know, cut into one grant a child. Members take
// grants in call order, and so agree without a message.
class Lease {
 public:
  // Generations of descendants that a freshly issued grant can supply.
  static constexpr uint64_t full_depth = 3;
  static constexpr uint32_t first_children = 16;

  Lease() = default;
  // The lease that comes with a grant, for at most `limit` children.
  Lease(const Grant& grant, uint32_t limit);
  // A refill of `children` full-depth grants.
  Lease(ContextId first, uint32_t children) : next_(first), left_(children), depth_(full_depth) {}

  bool empty() const { return left_ == 0; }
  Grant take() {
    const Grant grant{next_, depth_};
    skip(1);
    return grant;
  }
  void skip(uint32_t children) {
    next_ = next_.plus(children * ids_in_grant(depth_));
    left_ -= children;
  }

  static constexpr uint64_t ids_in_grant(uint64_t depth) {
    uint64_t ids = 1;
    for (; depth > 0; --depth) ids = 1 + first_children * ids;
    return ids;
  }
  // Children in a geometry's refill, after `earlier` refills: it grows for those that need it.
  static uint32_t refill_size(uint32_t earlier, uint32_t limit);

 private:
  ContextId next_;
  uint32_t left_ = 0;
  uint32_t depth_ = 0;
};

// One process's supply of fresh IDs.
class Issuer {
 public:
  static constexpr uint64_t all_serials = UINT64_MAX / channels;

  Issuer(uint32_t job, uint32_t process, uint64_t serials = all_serials)
      : next_{job, process, 0}, left_(serials) {}

  // The first of `grants` full-depth grants. Throws Fault::exhausted rather than wrap.
  ContextId issue(uint32_t grants);
  Grant issue_grant() { return {issue(1), Lease::full_depth}; }

  // IDs that every process of a job knows without a message; no process issues them.
  static Grant world_grant(uint32_t job, uint64_t number = 0) {
    return {ContextId{job, UINT32_MAX, 0}.plus(number * Lease::ids_in_grant(Lease::full_depth)),
            Lease::full_depth};
  }
  static ContextId job_context(uint32_t job) { return {job, UINT32_MAX - 1, 0}; }

 private:
  ContextId next_;
  uint64_t left_;
};

}  // namespace plumb
