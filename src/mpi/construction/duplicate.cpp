#include "device/geometry/creation.hpp"
#include "src/mpi/construction/api.hpp"
#include "src/mpi/construction/construction.hpp"
#include "src/mpi/request/request.hpp"

namespace plumb::mpi {
namespace {

Ref<Comm> duplicate_now(Comm& parent) {
  begin_construction(parent);
  Reservation reservation = parent.geometry().reserve();
  Ref<Comm> child = make_ref<Comm>(&parent);
  run_blocking(duplicate(parent.geometry(), std::move(reservation), child->place_for_geometry()));
  return child;
}

// The handle comes first: once attributes have been copied, nothing else may fail.
CommHandle publish_with_attributes(Comm& parent, Comm& child) {
  CommHandle handle = publish(child);
  if (parent.attributes().empty()) return handle;
  try {
    copy_attributes(parent, child);
  } catch (...) {
    library().handles.retire(child);
    throw;
  }
  return handle;
}

// Since MPI-4 a duplicate has none of its parent's hints.
Ref<const Info> hints_passed_on(const Front& front, const Comm& parent) {
  return Ref<const Info>(front.version < 4 ? parent.hints() : nullptr);
}

Reservation reserve_without_waiting(Comm& parent) {
  announce_construction(parent, Operation::nonblocking);
  return parent.geometry().reserve();
}

// The application may free either communicator meanwhile.
Task keeping_alive(Task task, Ref<Comm> /*parent*/, Ref<Comm> /*child*/) { co_await task; }

void start_duplicate(Comm& parent, Reservation reservation, Ref<const Info> hints,
                     CommHandle& newcomm, RequestHandle& request) {
  const Ref<Comm> child = make_ref<Comm>(&parent);
  child->set_hints(std::move(hints));
  Task rest = duplicate(parent.geometry(), std::move(reservation), child->place_for_geometry());
  if (!rest.done()) rest = keeping_alive(std::move(rest), parent, child);
  const Ref<TaskRequest> pending = make_ref<TaskRequest>(&parent);
  RequestHandle handle = publish<Request>(*pending, 0);
  try {
    newcomm = publish_with_attributes(parent, *child);
  } catch (...) {
    library().handles.retire(*pending);
    throw;
  }
  pending->launch(std::move(rest));
  pending->leave();
  request = handle;
}

}  // namespace

Ref<Comm> private_duplicate(Comm& parent) {
  Ref<Comm> child = duplicate_now(parent);
  child->set_hints(nullptr);
  child->set_topology(nullptr);
  return child;
}

namespace api {

void Comm_dup(const Front& front, Comm& comm, CommHandle& newcomm) {
  newcomm = MPI_COMM_NULL;
  const Ref<Comm> child = duplicate_now(comm);
  if (comm.hints()) child->set_hints(hints_passed_on(front, comm));
  newcomm = publish_with_attributes(comm, *child);
}

void Comm_dup_with_info(Comm& comm, Info* info, CommHandle& newcomm) {
  newcomm = MPI_COMM_NULL;
  const Ref<Comm> child = duplicate_now(comm);
  child->set_hints(copy_hints(info));
  newcomm = publish_with_attributes(comm, *child);
}

void Comm_idup(const Front& front, Comm& comm, CommHandle& newcomm, RequestHandle& request) {
  newcomm = MPI_COMM_NULL;
  request = MPI_REQUEST_NULL;
  start_duplicate(comm, reserve_without_waiting(comm), hints_passed_on(front, comm), newcomm,
                  request);
}

void Comm_idup_with_info(Comm& comm, Info* info, CommHandle& newcomm, RequestHandle& request) {
  newcomm = MPI_COMM_NULL;
  request = MPI_REQUEST_NULL;
  Reservation reservation = reserve_without_waiting(comm);
  start_duplicate(comm, std::move(reservation), copy_hints(info), newcomm, request);
}

}  // namespace api
}  // namespace plumb::mpi
