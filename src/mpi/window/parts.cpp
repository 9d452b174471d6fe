#include "src/mpi/window/parts.hpp"

#include "device/collective/collectives.hpp"
#include "device/data/kernels.hpp"
#include "src/mpi/runtime/runtime.hpp"

namespace plumb::mpi {

void take_greatest(Comm& comm, std::span<int64_t> values) {
  Operation operation(comm.geometry(), Operation::internal);
  run_blocking(all_reduce(Team(operation), values.data(), values.data(), values.size(),
                          builtin_reduction(Operator::max, Element::int64).value()));
}

Parts::Parts(Comm& comm, Part own) {
  int64_t limits[] = {own.bytes, -own.bytes, own.unit, -own.unit};
  take_greatest(comm, limits);
  const bool alike = limits[0] == -limits[1] && limits[2] == -limits[3];
  parts_.assign(alike ? 1 : comm.size(), own);
  if (alike) return;
  Operation operation(comm.geometry(), Operation::internal);
  run_blocking(all_gather(Team(operation), Buffer::of(own),
                          Buffer(parts_.data(), parts_.size() * sizeof own)));
}

}  // namespace plumb::mpi
