// Communicators that have no parent.
#include "device/geometry/creation.hpp"
#include "src/mpi/construction/construction.hpp"
#include "src/mpi/dynamic/bridge.hpp"
#include "src/mpi/dynamic/wire.hpp"
#include "src/mpi/group/group.hpp"
#include "src/mpi/session/api.hpp"

namespace plumb::mpi {
namespace {

enum class Purpose : uint32_t { intracomm, side_of_intercomm, leaders };

// The members meet on a context that each works out from the tag and their names. No job has the
// number 0, so it is no geometry's.
View meeting_view(Ref<const ConnectionTable> members, std::string_view tag, Purpose purpose) {
  const Directory& directory = device().directory();
  WireWriter key;
  key.text(tag).value(purpose);
  for (int rank = 0; rank < members->size(); ++rank) key.value(directory.name_of((*members)[rank]));
  const std::hash<std::string_view> hash;
  const ContextId context{0, static_cast<uint32_t>(hash(tag)), hash(key.bytes())};
  const int rank = members->rank_of(directory.self());
  return {device().services(), context, std::move(members), rank};
}

Ref<Comm> comm_from_group(const Group& group, std::string_view tag, Purpose purpose,
                          ErrorHandler& handler) {
  View view = meeting_view(group.members(), tag, purpose);
  Operation operation(view, Operation::blocking, Channel::creation, 0);
  Grant grant;
  run_blocking(agree_on_grant(Team(operation), device(), grant));
  Ref<Comm> comm =
      make_ref<Comm>(Geometry::create(device(), grant, group.members(), view.rank()), handler);
  comm->session_buffer = group.session_buffer;
  return comm;
}

std::string_view checked_tag(const Front& front, const char* tag) {
  if (!tag) raise(MPI_ERR_TAG, "stringtag is a null pointer");
  if (std::strlen(tag) > static_cast<size_t>(front.max_stringtag_len))
    raise(MPI_ERR_TAG, "stringtag has {} characters, but at most {} fit", std::strlen(tag),
          front.max_stringtag_len);
  return tag;
}

void check_leader(const Group& group, int leader, const char* argument) {
  if (leader < 0 || leader >= group.size())
    raise(MPI_ERR_RANK, "{} is {}, but its group has {} ranks", argument, leader, group.size());
}

class GroupLeaderLink final : public LeaderLink {
 public:
  GroupLeaderLink(GroupHandle group, int leader, std::string_view tag)
      : group_(group), leader_(leader), tag_(tag) {}

  std::string exchange(const std::string& mine) override {
    const Group& group = resolve<Group>(group_, "remote_group");
    check_leader(group, leader_, "remote_leader");
    const Directory& directory = device().directory();
    ProcessId first = directory.self(), second = group[leader_];
    if (first == second) raise(MPI_ERR_GROUP, "the two groups have the same leader");
    if (directory.name_of(second) < directory.name_of(first)) std::swap(first, second);
    const RankMap pair(2, static_cast<int>(first),
                       static_cast<int>(second) - static_cast<int>(first));
    View view =
        meeting_view(make_ref<ConnectionTable>(device().ledger(), pair), tag_, Purpose::leaders);
    Operation operation(view, Operation::blocking, Channel::creation, 0);
    return exchange_text(operation, 1 - view.rank(), mine);
  }

 private:
  GroupHandle group_;
  int leader_;
  std::string_view tag_;
};

// Gives the application what `make` makes, and the application's handler what it throws.
template <class Make>
void publish_parentless(InfoHandle info, ErrorHandler* errhandler, CommHandle* newcomm, Make make) {
  const Ref<ErrorHandler> handler =
      errhandler ? suitable_error_handler(*errhandler, Kind::communicator) : fatal_error_handler();
  try {
    if (!newcomm) raise(MPI_ERR_ARG, "newcomm is a null pointer");
    *newcomm = MPI_COMM_NULL;
    const Ref<Comm> comm = make(*handler);
    if (comm) comm->set_hints(copy_hints(resolve_optional<Info>(info, "info")));
    *newcomm = publish(comm);
  } catch (...) {
    rethrow_to(*handler);
  }
}

}  // namespace

void api::Comm_create_from_group(const Front& front, GroupHandle group, const char* stringtag,
                                 InfoHandle info, ErrorHandler* errhandler, CommHandle* newcomm) {
  publish_parentless(info, errhandler, newcomm, [&](ErrorHandler& handler) -> Ref<Comm> {
    const Ref<Group> members = resolve<Group>(group, "group");
    const std::string_view tag = checked_tag(front, stringtag);
    if (members->rank_of(device().directory().self()) < 0) return nullptr;
    return comm_from_group(*members, tag, Purpose::intracomm, handler);
  });
}

void api::Intercomm_create_from_groups(const Front& front, GroupHandle local_group,
                                       int local_leader, GroupHandle remote_group,
                                       int remote_leader, const char* stringtag, InfoHandle info,
                                       ErrorHandler* errhandler, CommHandle* newintercomm) {
  publish_parentless(info, errhandler, newintercomm, [&](ErrorHandler& handler) -> Ref<Comm> {
    const Ref<Group> members = resolve<Group>(local_group, "local_group");
    const std::string_view tag = checked_tag(front, stringtag);
    if (local_group == MPI_GROUP_EMPTY || remote_group == MPI_GROUP_EMPTY) return nullptr;
    check_leader(*members, local_leader, "local_leader");
    if (members->rank_of(device().directory().self()) < 0)
      raise(MPI_ERR_GROUP, "this process is not a member of local_group");
    GroupLeaderLink link(remote_group, remote_leader, tag);
    return bridge_groups(*comm_from_group(*members, tag, Purpose::side_of_intercomm, handler),
                         local_leader, link);
  });
}

}  // namespace plumb::mpi
