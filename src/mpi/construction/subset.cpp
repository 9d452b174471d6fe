// The constructors that take some of a communicator's ranks.
#include "device/geometry/creation.hpp"
#include "src/mpi/construction/api.hpp"
#include "src/mpi/construction/construction.hpp"

namespace plumb::mpi {
namespace {

Ref<Comm> wrap_child(const Comm& parent, OwnedGeometry child) {
  if (!child) return nullptr;
  Ref<Comm> comm = make_ref<Comm>(std::move(child), *parent.error_handler());
  comm->session_buffer = parent.session_buffer;
  return comm;
}

void require_subgroup(const Comm& comm, const Group& group) {
  const int outsider = group.members() ? first_outsider(*group.members(), comm.local_group()) : -1;
  if (outsider >= 0) raise(MPI_ERR_GROUP, "rank {} of group is not a member of comm", outsider);
}

}  // namespace

Ref<Comm> make_child(Comm& parent, const Grant& grant, const RankMap& ranks) {
  return wrap_child(parent, child_of(parent.geometry(), grant, ranks));
}

Ref<Comm> split_comm(Comm& parent, int colour, int key) {
  if (parent.sides()) return split_intercomm(parent, colour, key);
  announce_construction(parent, Operation::blocking);
  OwnedGeometry child;
  run_blocking(split(parent.geometry(), colour, key, Operation::blocking, child));
  return wrap_child(parent, std::move(child));
}

namespace api {

void Comm_split(Comm& comm, int color, int key, CommHandle& newcomm) {
  newcomm = MPI_COMM_NULL;
  // A rank with a bad colour still takes part, so that the others do not wait for it.
  const Ref<Comm> child = split_comm(comm, color, key);
  if (color < 0 && color != MPI_UNDEFINED)
    raise(MPI_ERR_ARG, "color is {}, which is negative and not MPI_UNDEFINED", color);
  newcomm = publish(child);
}

void Comm_create(Comm& comm, Group& group, CommHandle& newcomm) {
  newcomm = MPI_COMM_NULL;
  Ref<Comm> child;
  if (comm.sides()) {
    const int rank = group.rank_of(device().directory().self());
    child = split_intercomm(comm, rank < 0 ? MPI_UNDEFINED : 0, rank);
  } else if (group.members()) {
    begin_construction(comm);
    OwnedGeometry geometry;
    run_blocking(create(comm.geometry(), group.members(), geometry));
    child = wrap_child(comm, std::move(geometry));
  } else {
    next_grant(comm);
  }
  require_subgroup(comm, group);
  newcomm = publish(child);
}

void Comm_create_group(Comm& comm, Group& group, int tag, CommHandle& newcomm) {
  newcomm = MPI_COMM_NULL;
  comm.require_intra();
  if (tag < 0) raise(MPI_ERR_TAG, "tag is {}, which is negative", tag);
  require_subgroup(comm, group);
  if (group.rank_of(device().directory().self()) < 0) return;
  OwnedGeometry child;
  run_blocking(
      create_among(comm.geometry(), group.members(), tag, Operation::blocking, child, device()));
  newcomm = publish(wrap_child(comm, std::move(child)));
}

}  // namespace api
}  // namespace plumb::mpi
