#include "src/mpi/window/agreement.hpp"

#include "device/collective/collectives.hpp"
#include "device/data/kernels.hpp"
#include "src/mpi/runtime/runtime.hpp"

namespace plumb::mpi {

void take_greatest(Comm& comm, std::span<int64_t> values) {
  Operation operation(comm.geometry(), Operation::blocking);
  run_blocking(all_reduce(Team(operation), values.data(), values.data(), values.size(),
                          builtin_reduction(Operator::max, Element::int64).value()));
}

void share_failure(Comm& comm, const std::optional<Failure>& own) {
  int64_t code_and_rank = own ? int64_t{own->code} << 32 | comm.rank() : 0;
  take_greatest(comm, {&code_and_rank, 1});
  if (own) throw *own;
  if (code_and_rank != 0)
    raise(static_cast<int>(code_and_rank >> 32), "rank {} could not make its part of the window",
          code_and_rank & INT32_MAX);
}

Parts::Parts(Comm& comm, Part own) {
  int64_t limits[] = {own.bytes, -own.bytes, own.unit, -own.unit};
  take_greatest(comm, limits);
  const bool alike = limits[0] == -limits[1] && limits[2] == -limits[3];
  parts_.assign(alike ? 1 : comm.size(), own);
  if (alike) return;
  Operation operation(comm.geometry(), Operation::blocking);
  run_blocking(all_gather(Team(operation), Buffer::of(own),
                          Buffer(parts_.data(), parts_.size() * sizeof own)));
}

}  // namespace plumb::mpi
