#pragma once

#include "device/collective/dispatch.hpp"
#include "src/api/combinations.hpp"
#include "src/api/internals.hpp"
#include "src/api/side.hpp"

// A short cut for the blocking collectives that are most often small. Whole buffers and a built-in
// reduction need nothing held, so there is no Plan; the call and its algorithm are those that a
// Plan would give. Each function returns false, having done nothing, if the call is not that plain
// or has a fault, which the Plan then names. Local aggregates are not const, since GCC 12 would
// then keep them in memory.
namespace plumb::api::plain {

using Fields = Internals::CallFields;

[[gnu::always_inline]] inline bool run(Geometry& geometry, const Call& call) {
  run_blocking_collective(geometry, call);
  return true;
}

[[gnu::always_inline]] inline bool barrier(Geometry& geometry, const v1::Call& /*call*/) {
  static constexpr Call call;
  return run(geometry, call);
}

[[gnu::always_inline]] inline bool broadcast(Geometry& geometry, const v1::Call& call) {
  const Fields& given = *Internals::fields(call);
  if (given.root < 0 || given.root >= geometry.size() || !is_plain(given.out)) return false;
  Buffer data = buffer_of(given.out);
  return run(geometry, {Collective::bcast, false, given.root, data.bytes(), {}, data});
}

[[gnu::always_inline]] inline bool all_reduce(Geometry& geometry, const v1::Call& call) {
  const Fields& given = *Internals::fields(call);
  const auto how = static_cast<size_t>(Internals::how(given.reduction));
  const auto element = static_cast<size_t>(given.in.element);
  if (Internals::own(given.reduction) || how >= std::size(combinations) ||
      element >= element_kinds || given.out.element != given.in.element ||
      given.out.capacity != given.in.capacity || !is_plain(given.in) || !is_plain(given.out))
    return false;
  Reduction reduction{known_kernel(how, element), nullptr, given.in.element_bytes,
                      combinations[how].op};
  Buffer in = buffer_of(given.in);
  Buffer out(given.out.address, in.bytes());
  const bool in_place = in.data() == out.data();
  if (!reduction.kernel || (!in_place && overlap(in, out))) return false;
  return run(geometry, {Collective::allreduce, in_place, 0, in.bytes(), in, out, &reduction});
}

// An allgather or an alltoall.
[[gnu::always_inline]] inline bool exchange(Geometry& geometry, const v1::Call& call) {
  const Fields& given = *Internals::fields(call);
  if (given.is_in_place || !is_plain(given.in) || !is_plain(given.out)) return false;
  const auto collective = static_cast<Collective>(given.collective);
  const bool is_cut = collective == Collective::alltoall;
  const size_t ranks = geometry.size();
  Buffer in = buffer_of(given.in);
  Buffer out = buffer_of(given.out);
  const size_t each = is_cut ? given.in.capacity / ranks * given.in.element_bytes : in.bytes();
  if (each > INT32_MAX || each * ranks != out.bytes() || (is_cut && in.bytes() != out.bytes()) ||
      overlap(in, out))
    return false;
  return run(geometry, {collective, false, 0, out.bytes(), {in, is_cut ? each : 0}, {out, each}});
}

}  // namespace plumb::api::plain
