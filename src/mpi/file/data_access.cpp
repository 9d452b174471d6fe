#include "src/mpi/file/data_access.hpp"

#include "device/collective/collectives.hpp"
#include "src/mpi/file/access.hpp"
#include "src/mpi/file/observed.hpp"
#include "src/mpi/request/request.hpp"

namespace plumb::mpi {
namespace {

Access empty_access(const AccessCall& call) { return {call.direction, call.file, call.file.view}; }

// All but the access's offset.
Access measure(const AccessCall& call) {
  call.file.require(call.direction);
  Access access = empty_access(call);
  access.data = {const_cast<void*>(call.address), call.count, call.type,
                 call.type.buffer(call.address, call.count)};
  access.needs_conversion = !access.view->representation().is_native();
  if (call.direction == Direction::read && access.view->tiling().tile().size() == 0) return access;
  int64_t bytes = 0;
  if (__builtin_mul_overflow(call.count, access.view->representation().size_in_file(call.type),
                             &bytes))
    raise(MPI_ERR_COUNT, "the size in the file of {} elements overflows 63 bits", call.count);
  access.stretch.bytes = bytes;
  return access;
}

void place(Access& access, size_t offset) {
  access.stretch.offset = offset;
  if (access.stretch.bytes != 0) access.view->tiling().check(access.stretch);
}

// A file pointer moves here, when the call is made, by all that was asked for.
Access plan(const AccessCall& call) {
  Access access = measure(call);
  File& file = call.file;
  switch (call.positioning) {
    case Positioning::explicit_offset: place(access, access.view->bytes_of(call.offset)); break;
    case Positioning::individual:
      place(access, file.individual_pointer);
      file.individual_pointer = access.stretch.end();
      break;
    case Positioning::shared:
      if (access.stretch.bytes != 0)
        place(access, file.shared_pointer().fetch_add(static_cast<int64_t>(access.stretch.bytes)));
      break;
  }
  return access;
}

// Collective. Takes `bytes` from the shared pointer for each rank, in rank order.
size_t ordered_offset(File& file, size_t bytes) {
  Operation operation(file.geometry(), Operation::internal);
  const Team team(operation);
  std::vector<size_t> sizes(team.size());
  run_blocking(all_gather(team, Buffer::of(bytes), {sizes.data(), sizes.size() * sizeof bytes}));
  size_t offset = 0;
  if (team.rank() == 0) {
    size_t total = 0;
    for (const size_t size : sizes) total += size;
    offset = file.shared_pointer().fetch_add(static_cast<int64_t>(total));
  }
  run_blocking(broadcast(team, Buffer::of(offset), 0));
  for (int rank = 0; rank < team.rank(); ++rank) offset += sizes[rank];
  return offset;
}

size_t run_ordered(const AccessCall& call) {
  Access access = empty_access(call);
  Agreement checks;
  checks.attempt([&] { access = measure(call); });
  const size_t offset = ordered_offset(call.file, access.stretch.bytes);
  checks.throw_own_failure();
  place(access, offset);
  return access_independently(access);
}

Task collective_task(const AccessCall& call, Operation::Form form, size_t& moved) {
  Access access = empty_access(call);
  Agreement checks;
  checks.attempt([&] { access = plan(call); });
  return access_collectively(std::move(access), std::move(checks), form, moved);
}

size_t collective_bytes(const AccessCall& call) {
  announce_access(call, Operation::blocking);
  if (call.positioning == Positioning::shared) return run_ordered(call);
  size_t moved = 0;
  run_blocking(collective_task(call, Operation::blocking, moved));
  return moved;
}

Task independent_task(Access access, size_t& moved) {
  moved = access_independently(access);
  co_return;
}

void report_bytes(Status* status, size_t bytes) {
  set_status(status, MPI_ANY_SOURCE, MPI_ANY_TAG, bytes);
}

}  // namespace

void run_independent(const AccessCall& call, Status* status) {
  announce_access(call);
  report_bytes(status, 0);
  report_bytes(status, access_independently(plan(call)));
}

void run_collective(const AccessCall& call, Status* status) {
  report_bytes(status, 0);
  report_bytes(status, collective_bytes(call));
}

// The data move before this returns; the request only carries the result.
RequestHandle start_independent(const AccessCall& call) {
  announce_access(call);
  const auto request = make_ref<TaskRequest>(&call.file);
  request->launch(independent_task(plan(call), request->status.bytes));
  return publish<Request>(*request);
}

RequestHandle start_collective(const AccessCall& call) {
  announce_access(call, Operation::nonblocking);
  const auto request = make_ref<TaskRequest>(&call.file);
  Task task = collective_task(call, Operation::nonblocking, request->status.bytes);
  task.set_thread_rule({.needs_caller = call.direction == Direction::read &&
                                        call.file.view->representation().calls_application() &&
                                        !thread_use.is_multiple});
  request->launch(std::move(task));
  return publish<Request>(*request);
}

// The standard lets the first half do all the work.
void begin_split(const AccessCall& call) {
  if (call.file.split) raise(MPI_ERR_REQUEST, "a split collective is active on the file already");
  call.file.split = {call.direction, call.positioning, collective_bytes(call)};
}

void end_split(File& file, Direction direction, Positioning positioning, Status* status) {
  if (!file.split || file.split->direction != direction || file.split->positioning != positioning)
    raise(MPI_ERR_REQUEST, "no matching split collective has begun on the file");
  report_bytes(status, file.split->bytes);
  file.split.reset();
}

}  // namespace plumb::mpi
