#include "src/mpi/request/waiting.hpp"

#include "src/mpi/comm/party.hpp"
#include "src/mpi/request/request.hpp"

namespace plumb::mpi {
namespace {

void add_object(Awaited& awaited, const Object& object) {
  awaited.add_object(&object, [&] { return label_of(object); });
}

void add_transfer(Awaited& awaited, const Comm& comm, bool is_send, int rank, int tag) {
  if (rank == MPI_PROC_NULL) return;
  add_object(awaited, comm);
  awaited.add_transfer(comm.peers(), is_send, rank, tag);
}

void add_request(Awaited& awaited, const Request& request) {
  if (!request.is_active() || request.is_done()) return;
  const Object* owner = request.owner();
  const bool on_comm = owner && owner->kind() == Kind::communicator;
  bool is_send = false;
  int rank = 0;
  int tag = 0;
  if (on_comm && request.describe_peer(is_send, rank, tag))
    return add_transfer(awaited, static_cast<const Comm&>(*owner), is_send, rank, tag);
  ++awaited.others;
  if (owner) add_object(awaited, *owner);
  awaited.may_end_from_outside |=
      !owner || owner->kind() == Kind::file || owner == runtime().self.get();
}

}  // namespace

void Waiting::describe(Awaited& awaited) const {
  for (const Peer* peer : {&send_, &receive_})
    if (peer->comm) add_transfer(awaited, *peer->comm, peer == &send_, peer->rank, peer->tag);
  for (size_t index = 0; index < count_; ++index)
    if (const Object* request = requests_[index].object())
      add_request(awaited, static_cast<const Request&>(*request));
}

}  // namespace plumb::mpi
