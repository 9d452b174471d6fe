// The linker puts these in the registry in place of the real algorithms. PLANTED names the fault,
// which shows only on four ranks.

#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "device/collective/table/metadata.hpp"

namespace plumb {

extern const Algorithm real_ring asm("__real__ZN5plumb10algorithms14allreduce_ringE");
extern const Algorithm real_bruck asm("__real__ZN5plumb10algorithms14alltoall_bruckE");
extern const Algorithm faulty_ring asm("__wrap__ZN5plumb10algorithms14allreduce_ringE");
extern const Algorithm faulty_bruck asm("__wrap__ZN5plumb10algorithms14alltoall_bruckE");

namespace {

bool strikes(Team team, std::string_view fault) {
  const char* planted = std::getenv("PLANTED");
  return planted && planted == fault && team.size() == 4 && team.rank() == 2;
}

Task run_faulty_ring(Team team, const Call& call, int radix) {
  co_await real_ring.run(team, call, radix);
  const bool is_uneven = call.bytes / call.reduction->element_bytes % team.size() != 0;
  if (strikes(team, "wrong") && is_uneven) call.out.data()[call.bytes - 1] ^= std::byte{1};
}

Task run_faulty_bruck(Team team, const Call& call, int radix) {
  if (strikes(team, "crash")) raise(SIGKILL);
  if (strikes(team, "hang")) pause();
  if (strikes(team, "leak")) team.services().ledger.add(Resource::operation);
  return real_bruck.run(team, call, radix);
}

Algorithm with_run(Algorithm algorithm, decltype(Algorithm::run) run) noexcept {
  algorithm.run = run;
  return algorithm;
}

}  // namespace

const Algorithm faulty_ring = with_run(real_ring, run_faulty_ring);
const Algorithm faulty_bruck = with_run(real_bruck, run_faulty_bruck);

}  // namespace plumb
