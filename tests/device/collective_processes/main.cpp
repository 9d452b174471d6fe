#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <cstdio>

#include "device/core/error.hpp"
#include "device/geometry/device.hpp"
#include "tests/device/collective/sweep.hpp"

namespace plumb::test {
namespace {

// As a container might, but only after the ranks have found that the calls work.
void deny_copies() {
  sock_filter filter[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                          BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 1, 0),
                          BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_writev, 0, 1),
                          BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
                          BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  const sock_fprog program{std::size(filter), filter};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0)
    fail_with_errno("denying cross-process copies");
}

// Returns how many of the attempts the algorithms could serve.
int run_attempts(Geometry& world, const std::vector<Attempt>& attempts) {
  int served = 0;
  for (const auto& [trial, choice] : attempts) {
    const Rehearsal rehearsal(trial, world.rank(), world.size());
    if (!choice.algorithm->can_serve(rehearsal.call())) continue;
    Operation operation(world, served++ % 3 == 0 ? Operation::nonblocking : Operation::blocking);
    try {
      if (served % 3 == 0)
        run_collective_now(operation, rehearsal.call(), choice);
      else
        world.services().progress.run(run_collective(Team(operation), rehearsal.call(), choice));
      operation.check();
      rehearsal.verify();
    } catch (const Error& error) {
      fail(error.fault(), "{}, {}: {}", choice.name(), trial.describe(), error.what());
    }
  }
  return served;
}

void run_sweeps(Geometry& world) {
  const auto draw = [&](size_t each) {
    return sweep(*world.algorithms(), {1000, 9001, 0, 1, 7}, {300, 2001, 0, 1}, each, world.size());
  };
  if (run_attempts(world, draw(4)) == 0) fail(Fault::internal, "the sweep was empty");
  if (!world.services().cross_process_copy) return;

  std::vector<Attempt> direct = draw(10);
  std::erase_if(direct, [](const Attempt& attempt) {
    return !(attempt.choice.algorithm->needs & need::cross_process_copy);
  });
  if (run_attempts(world, direct) == 0) fail(Fault::internal, "no direct algorithm ran");
  // One rank's refusal sends all back to messages. For a reduction in place, or through scratch
  // memory, that takes a refusal on every rank.
  std::vector<Attempt> apart = direct;
  std::erase_if(apart, [](const Attempt& attempt) {
    return attempt.trial.in_place || attempt.trial.gaps != Gaps::nowhere;
  });
  if (world.rank() == 1) deny_copies();
  run_attempts(world, apart);
  deny_copies();
  run_attempts(world, direct);
}

int run_job() {
  Settings settings = Settings::from_environment();
  settings.set("PLUMB_SEGMENT_BYTES", "16K")
      .set("PLUMB_EAGER_LIMIT", "1K")
      .set("PLUMB_AREA_AFTER", "0");
  const std::unique_ptr<Bootstrap> bootstrap = open_bootstrap(settings);
  Lock lock;
  Ledger ledger;
  Device device(settings, *bootstrap, lock, ledger);
  device.open_transports();
  OwnedGeometry world;
  OwnedGeometry self;
  device.progress().run(device.start(world, self));
  try {
    run_sweeps(*world);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    bootstrap->abort(1);
  }
  device.progress().run(device.quiesce());
  world.reset();
  self.reset();
  device.progress().run(device.stop());
  device.close();
  return ledger.is_zero() ? 0 : 1;
}

}  // namespace
}  // namespace plumb::test

int main() { return plumb::test::run_job(); }
