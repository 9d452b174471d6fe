#include "device/geometry/creation.hpp"

#include "device/collective/collectives.hpp"
#include "device/core/error.hpp"
#include "device/geometry/device.hpp"

namespace plumb {
namespace {

Task finish_duplicate(Device&, Geometry& parent, Reservation reservation, OwnedGeometry& child) {
  const View::Pin pin(parent);
  co_await reservation.wait();
  child = parent.duplicate(reservation.grant());
}

Task finish_create(Device& device, Reservation reservation, Ref<const ConnectionTable> members,
                   OwnedGeometry& child) {
  if (!reservation.is_ready()) co_await reservation.wait();
  const int rank = members ? members->rank_of(device.directory().self()) : -1;
  if (rank >= 0) child = Geometry::create(device, reservation.grant(), members, rank);
}

RankMap ranks_within(const ConnectionTable& parent, const ConnectionTable& members) {
  if (members.processes() == parent.processes()) return {members.size(), 0};
  std::vector<int> ranks(members.size());
  for (int rank = 0; rank < members.size(); ++rank) {
    ranks[rank] = parent.rank_of(members[rank]);
    if (ranks[rank] < 0)
      fail(Fault::invalid_argument, "rank {} of the group is not in the communicator", rank);
  }
  return RankMap(std::move(ranks));
}

}  // namespace

Task duplicate(Geometry& parent, Reservation reservation, OwnedGeometry& child) {
  if (!reservation.is_ready()) [[unlikely]]
    return finish_duplicate(parent.device(), parent, std::move(reservation), child);
  child = parent.duplicate(reservation.grant());
  return {};
}

OwnedGeometry child_of(Geometry& parent, const Grant& grant, const RankMap& ranks) {
  const int rank = ranks.find(parent.rank());
  if (rank < 0) return nullptr;
  if (ranks == RankMap(parent.size(), 0)) return parent.duplicate(grant);
  return Geometry::create(parent.device(), grant, parent.members().select(ranks), rank);
}

Task create(Geometry& parent, Ref<const ConnectionTable> members, OwnedGeometry& child) {
  return finish_create(parent.device(), parent.reserve(), std::move(members), child);
}

Task create_among(View& parent, Ref<const ConnectionTable> members, int tag, Operation::Form form,
                  OwnedGeometry& child, Device& device) {
  const int rank = members->rank_of(device.directory().self());
  if (rank < 0) co_return;
  const RankMap ranks = ranks_within(parent.members(), *members);
  Operation operation(parent, form, Channel::creation, tag);
  Grant grant;
  co_await agree_on_grant(Team(operation, ranks, rank), device, grant);
  child = Geometry::create(device, grant, members, rank);
}

Task agree_on_grant(Team team, Device& device, Grant& grant) {
  if (team.rank() == 0) grant = device.issuer().issue_grant();
  return broadcast(team, Buffer::of(grant), 0);
}

}  // namespace plumb
