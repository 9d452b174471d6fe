#include "src/mpi/comm/comm.hpp"

#include <algorithm>

#include "src/mpi/comm/api.hpp"
#include "src/mpi/comm/hints.hpp"
#include "src/mpi/error/codes.hpp"
#include "src/mpi/runtime/runtime.hpp"

namespace plumb::mpi {
namespace {

struct OtherJobs : Counted {
  std::vector<Ref<const Job>> jobs;
};

Ref<const Counted> other_jobs_of(const Geometry& geometry) {
  const Directory& directory = geometry.device().directory();
  const ConnectionTable& members = geometry.members();
  if (members.processes().is_strided() && directory.in_own_job(members[0]) &&
      directory.in_own_job(members[members.size() - 1]))
    return nullptr;
  Ref<OtherJobs> others;
  for (int rank = 0; rank < members.size(); ++rank) {
    if (directory.in_own_job(members[rank])) continue;
    if (!others) others = make_ref<OtherJobs>();
    const Ref<const Job> job = directory.job_of(members[rank]);
    if (std::find(others->jobs.rbegin(), others->jobs.rend(), job) == others->jobs.rend())
      others->jobs.push_back(job);
  }
  return others;
}

// The application is given pointers to these, and may keep them.
int* predefined_value(const Front& front, int keyval) {
  static int largest_tag = INT32_MAX, time_is_global = 0, application = 0, universe_size = 1;
  const Identity& identity = runtime().bootstrap->identity();
  const auto holding = [](int& place, int value) {
    if (place != value) place = value;
    return &place;
  };
  switch (keyval) {
    case MPI_TAG_UB: return &largest_tag;
    case MPI_HOST: return front.address_of(MPI_PROC_NULL);
    case MPI_IO: return front.address_of(MPI_ANY_SOURCE);
    case MPI_WTIME_IS_GLOBAL: return &time_is_global;
    case MPI_APPNUM: return holding(application, identity.application);
    case MPI_LASTUSEDCODE: return &last_used_code(front);
    case MPI_UNIVERSE_SIZE: return holding(universe_size, identity.universe_size);
    default: return nullptr;
  }
}

Borrowed* parent_handle = nullptr;

}  // namespace

Comm::Comm(OwnedGeometry geometry, Ref<ErrorHandler> handler, Ref<const Sides> sides)
    : Annotated(own_kind),
      geometry_(std::move(geometry)),
      handler_(std::move(handler)),
      sides_(std::move(sides)),
      peers_(sides_ ? *sides_->remote : geometry_->members()),
      rank_(sides_ ? sides_->local_ranks.find(geometry_->rank()) : geometry_->rank()),
      other_jobs_(other_jobs_of(*geometry_)) {}

Comm::Comm(const Comm* parent)
    : Annotated(own_kind),
      session_buffer(parent->session_buffer),
      handler_(parent->handler_),
      sides_(parent->sides_),
      peers_(parent->peers_),
      rank_(parent->rank_),
      topology_(parent->topology_),
      hints_(parent->hints_),
      other_jobs_(parent->other_jobs_) {}

void Comm::operator delete(Comm* comm, std::destroying_delete_t) {
  const WholeLock whole(library().lock);
  const auto release = [](void* storage) {
    static_cast<Comm*>(storage)->~Comm();
    ::operator delete(storage);
  };
  if (!comm->geometry_) return release(comm);
  // MPI_Comm_disconnect goes on to close what no communicator uses.
  comm->other_jobs_ = nullptr;
  destroy(std::move(comm->geometry_), {release, comm});
}

void Comm::reject_incomplete() {
  raise(MPI_ERR_COMM, "the communicator comes from an MPI_Comm_idup that has not completed");
}

void Comm::require_intra(const char* argument) const {
  if (sides_) raise(MPI_ERR_COMM, "{} is an intercommunicator", argument);
}

const Sides& Comm::require_inter(const char* argument) const {
  if (!sides_) raise(MPI_ERR_COMM, "{} is not an intercommunicator", argument);
  return *sides_;
}

bool Comm::predefined_attribute(const Front& front, int keyval, void*& value) {
  int* found = predefined_value(front, keyval);
  if (found) value = found;
  return found != nullptr;
}

void Comm::set_hints(Ref<const Info> hints) {
  hints_ = std::move(hints);
  collective_choices_ = nullptr;
}

Ref<const Info> copy_hints(const Info* info) {
  if (!info || info->entries().empty()) return nullptr;
  check_collective_hints(*info);
  return info->clone();
}

GroupHandle publish_group_of(const Comm& comm) {
  return publish(make_ref<Group>(comm.local_group(), comm.session_buffer));
}

CommHandle parent_comm() { return parent_handle ? parent_handle->as<Comm>() : MPI_COMM_NULL; }

void set_parent_comm(Comm* parent) {
  delete std::exchange(parent_handle, parent ? new Borrowed(*parent) : nullptr);
}

namespace api {

void Comm_rank(Comm& comm, int& rank) { rank = comm.rank(); }

void Comm_size(Comm& comm, int& size) { size = comm.size(); }

void Comm_group(Comm& comm, GroupHandle& group) { group = publish_group_of(comm); }

void Comm_test_inter(Comm& comm, int& flag) { flag = comm.sides() ? 1 : 0; }

void Comm_remote_size(Comm& comm, int& size) { size = comm.require_inter().remote->size(); }

void Comm_remote_group(Comm& comm, GroupHandle& group) {
  group = publish(make_ref<Group>(comm.require_inter().remote, comm.session_buffer));
}

void Comm_compare(Comm& comm1, Comm& comm2, int& result) {
  static_assert(MPI_CONGRUENT < MPI_SIMILAR && MPI_SIMILAR < MPI_UNEQUAL);
  if (&comm1 == &comm2)
    result = MPI_IDENT;
  else if (!comm1.sides() != !comm2.sides())
    result = MPI_UNEQUAL;
  else
    result = std::max({int{MPI_CONGRUENT}, compare_members(comm1.peers(), comm2.peers()),
                       compare_members(comm1.local_group(), comm2.local_group())});
}

void Comm_set_info(Comm& comm, Info* info) {
  if (!info) return;
  check_collective_hints(*info);
  const Ref<Info> hints = comm.hints() ? comm.hints()->clone() : make_ref<Info>();
  for (const auto& entry : info->entries()) hints->set(entry.first, entry.second);
  comm.set_hints(hints);
}

void Comm_get_info(Comm& comm, InfoHandle& info_used) {
  info_used = publish(comm.hints() ? comm.hints()->clone() : make_ref<Info>());
}

[[gnu::flatten]] void Comm_free(CommHandle& comm) {
  // A callback may overwrite the variable that holds the handle.
  CommHandle handle = comm;
  const Ref<Comm> kept = resolve<Comm>(handle, "comm");
  Comm& freed = *kept;
  if (handle == MPI_COMM_WORLD || handle == MPI_COMM_SELF)
    raise(MPI_ERR_COMM, "comm is predefined, and cannot be freed");
  if (!freed.attributes().empty()) freed.attributes().delete_all(freed);
  raise_tool_event(ToolEvent::communicator_freed, {freed.size(), freed.rank()});
  if (handle == parent_comm())
    set_parent_comm(nullptr);
  else
    retire<Comm>(handle, "comm");
  comm = MPI_COMM_NULL;
}

void Comm_create_errhandler(const Front& front, AnyFunction* function,
                            ErrhandlerHandle& errhandler) {
  errhandler = create_error_handler(front, Kind::communicator, {function});
}

void Comm_set_errhandler(Comm& comm, ErrorHandler& errhandler) {
  comm.set_error_handler(suitable_error_handler(errhandler, Kind::communicator), true);
}

void Comm_get_errhandler(Comm& comm, ErrhandlerHandle& errhandler) {
  errhandler = publish(*comm.error_handler());
}

void Comm_call_errhandler(const Front& front, Comm&, int errorcode) {
  call_error_handler(front, errorcode);
}

}  // namespace api
}  // namespace plumb::mpi
