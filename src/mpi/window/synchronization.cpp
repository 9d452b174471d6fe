#include "src/mpi/window/api.hpp"
#include "src/mpi/window/checked.hpp"
#include "src/mpi/window/endpoint.hpp"

namespace plumb::mpi {
namespace {

void check_assertion(int assertion, int allowed) {
  if ((assertion & ~allowed) != 0)
    raise(MPI_ERR_ASSERT, "assert has a bit that this call does not take");
}

std::vector<int> ranks_in_window(const Group& group, const Window& window) {
  const ConnectionTable& members = window.endpoint().comm().peers();
  std::vector<int> ranks(group.size());
  for (int index = 0; index < group.size(); ++index) {
    ranks[index] = members.rank_of(group[index]);
    if (ranks[index] < 0)
      raise(MPI_ERR_GROUP, "rank {} of the group is not in the window's group", index);
  }
  return ranks;
}

// False for MPI_PROC_NULL, for which there is nothing to do.
bool names_a_rank(int rank, const Window& window) {
  if (rank == MPI_PROC_NULL) return false;
  window.endpoint().check_rank(rank, "rank");
  return true;
}

Epochs& epochs_of(Window& window) { return window.endpoint().epochs(); }

}  // namespace

namespace api {

void Win_fence(int assertion, Window& win) {
  check_assertion(assertion,
                  MPI_MODE_NOSTORE | MPI_MODE_NOPUT | MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED);
  check::synchronize(win, {WindowSync::fence, WindowSync::all, assertion},
                     [&] { epochs_of(win).fence((assertion & MPI_MODE_NOSUCCEED) != 0); });
}

void Win_post(Group& group, int assertion, Window& win) {
  check_assertion(assertion, MPI_MODE_NOCHECK | MPI_MODE_NOSTORE | MPI_MODE_NOPUT);
  const std::vector<int> ranks = ranks_in_window(group, win);
  check::synchronize(win, {WindowSync::post, WindowSync::all, assertion, &ranks},
                     [&] { epochs_of(win).post(ranks); });
}

void Win_start(Group& group, int assertion, Window& win) {
  check_assertion(assertion, MPI_MODE_NOCHECK);
  const std::vector<int> ranks = ranks_in_window(group, win);
  check::synchronize(win, {WindowSync::start, WindowSync::all, assertion, &ranks},
                     [&] { epochs_of(win).start(ranks); });
}

void Win_complete(Window& win) {
  check::synchronize(win, {WindowSync::complete}, [&] { epochs_of(win).complete(); });
}

void Win_wait(Window& win) {
  check::synchronize(win, {WindowSync::wait}, [&] { epochs_of(win).wait(); });
}

void Win_test(Window& win, int& flag) {
  flag = epochs_of(win).test() ? 1 : 0;
  if (flag != 0) check::synchronize(win, {WindowSync::wait}, [] {});
}

void Win_lock(int lock_type, int rank, int assertion, Window& win) {
  if (lock_type != MPI_LOCK_SHARED && lock_type != MPI_LOCK_EXCLUSIVE)
    raise(MPI_ERR_LOCKTYPE, "lock_type is {}, not MPI_LOCK_SHARED or MPI_LOCK_EXCLUSIVE",
          lock_type);
  check_assertion(assertion, MPI_MODE_NOCHECK);
  const LockKind kind = lock_type == MPI_LOCK_SHARED ? LockKind::shared : LockKind::exclusive;
  if (names_a_rank(rank, win))
    check::synchronize(win, {WindowSync::lock, rank},
                       [&] { epochs_of(win).lock(rank, kind, assertion != 0); });
}

void Win_unlock(int rank, Window& win) {
  if (names_a_rank(rank, win))
    check::synchronize(win, {WindowSync::unlock, rank}, [&] { epochs_of(win).unlock(rank); });
}

void Win_lock_all(int assertion, Window& win) {
  check_assertion(assertion, MPI_MODE_NOCHECK);
  check::synchronize(win, {WindowSync::lock}, [&] { epochs_of(win).lock_all(assertion != 0); });
}

void Win_unlock_all(Window& win) {
  check::synchronize(win, {WindowSync::unlock}, [&] { epochs_of(win).unlock_all(); });
}

void Win_flush(int rank, Window& win) {
  if (names_a_rank(rank, win))
    check::synchronize(win, {WindowSync::flush, rank}, [&] { epochs_of(win).flush(rank); });
}

void Win_flush_all(Window& win) {
  check::synchronize(win, {WindowSync::flush}, [&] { epochs_of(win).flush(every_target); });
}

void Win_flush_local(int rank, Window& win) {
  if (names_a_rank(rank, win))
    check::synchronize(win, {WindowSync::flush_local, rank},
                       [&] { epochs_of(win).flush_local(rank); });
}

void Win_flush_local_all(Window& win) {
  check::synchronize(win, {WindowSync::flush_local},
                     [&] { epochs_of(win).flush_local(every_target); });
}

void Win_sync(Window& win) { win.endpoint().path().sync(); }

}  // namespace api
}  // namespace plumb::mpi
