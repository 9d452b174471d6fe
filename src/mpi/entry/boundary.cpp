#include "src/mpi/entry/boundary.hpp"

#include "src/audit/failure/failure.hpp"
#include "src/mpi/comm/comm.hpp"
#include "src/mpi/entry/entry.hpp"
#include "src/mpi/error/codes.hpp"
#include "src/mpi/error/line.hpp"
#include "src/mpi/runtime/runtime.hpp"
#include "src/mpi/runtime/tool_events.hpp"

namespace plumb::mpi {
namespace {

Routing current_routing() {
  try {
    throw;
  } catch (const RoutedFailure& failure) {
    return failure.routing;
  } catch (...) {
    return {};
  }
}

// MPI-4 moved errors that have no object from the world to self. As in MPICH, a program that sets
// no handler there is still served by the world's.
Comm* hears_without_object(const Front& front) {
  const bool is_self = front.version >= 4 && runtime().self && runtime().self->has_chosen_handler();
  return is_self ? runtime().self.get() : runtime().world.get();
}

// Null where the default handler of files, or none at all, is to hear of it.
Object* who_hears(const Front& front, const Failure& failure, Owner owner) {
  if (failure.owner && failure.owner->error_handler()) return failure.owner.get();
  const Slot* slot = owner.slot;
  if (slot && slot->mark == Slot::mark_of(owner.kind) && slot->object &&
      slot->object->error_handler())
    return slot->object;
  return current_runtime && owner.kind != Kind::file ? hears_without_object(front) : nullptr;
}

}  // namespace

int call_failed(const Front& front, Owner given) {
  const struct Forgetting {
    ~Forgetting() { audit::forget_sides_of_error(); }
  } forgetting;
  const Routing routing = current_routing();
  const Failure failure = current_failure();
  // The handler may free both itself and its object.
  const Ref<Object> owner(routing.handler ? nullptr : who_hears(front, failure, given));
  Ref<ErrorHandler> handler = fatal_error_handler();
  if (routing.handler)
    handler = routing.handler;
  else if (owner)
    handler = *owner->error_handler();
  else if (library().running && given.kind == Kind::file)
    handler = default_file_error_handler();

  Line line;
  line.add("{}: ", Entry::current() ? Entry::current()->name : "MPI");
  if (rank_of_process() >= 0) line.add("rank {}: ", rank_of_process());
  line.add("{}", failure.message);
  // The class that the front reports it as, if it lacks this one.
  const int code = front.to_core(error_set, front.from_core(failure.code));
  if (!routing.requested) remember_detail(code, line.text());
  raise_tool_event(ToolEvent::error_raised, {code, 0});
  const int returned = handler->handle(front, owner.get(), code, line.text());
  return routing.requested ? MPI_SUCCESS : returned;
}

int shard_call_failed(const Front& front, Owner owner) {
  const WholeLock whole(library().lock);
  return call_failed(front, owner);
}

int lockless_call_failed(const Front& front, Owner owner, const char* call, void* caller) {
  if (library().lock.is_held_here()) return front.from_core(current_failure().code);
  const Entry entry(call, caller);
  return call_failed(front, owner);
}

int tool_call_failed(const Front& front) {
  const int code = current_failure().code;
  if (code == MPI_ERR_NO_MEM) return front.from_core(MPI_T_ERR_MEMORY);
  return front.from_core(code == MPI_ERR_ARG || code == MPI_ERR_INFO ? MPI_T_ERR_INVALID : code);
}

void reject_unsupported(const char* function) {
  raise(MPI_ERR_UNSUPPORTED_OPERATION, "Plumb does not implement {}", function);
}

}  // namespace plumb::mpi
