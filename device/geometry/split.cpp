#include <algorithm>

#include "device/collective/collectives.hpp"
#include "device/geometry/creation.hpp"
#include "device/geometry/device.hpp"

namespace plumb {
namespace {

struct Wish {
  int colour;
  int key;
};

// Every rank learns every wish.
Task split_by_gathering(Device& device, Geometry& parent, Reservation reservation, int tag,
                        Wish own, Operation::Form form, OwnedGeometry& child) {
  Operation operation(parent, form, Channel::collective, tag);
  const Scratch storage(device.pool(), parent.size() * sizeof(Wish));
  co_await all_gather(Team(operation), Buffer::of(own), Buffer(storage.data(), storage.size()));
  if (!reservation.is_ready()) co_await reservation.wait();
  if (own.colour < 0) co_return;

  const auto* wishes = reinterpret_cast<const Wish*>(storage.data());
  std::vector<int> ranks;
  ranks.reserve(std::count_if(wishes, wishes + parent.size(),
                              [&](const Wish& wish) { return wish.colour == own.colour; }));
  for (int rank = 0; rank < parent.size(); ++rank)
    if (wishes[rank].colour == own.colour) ranks.push_back(rank);
  std::sort(ranks.begin(), ranks.end(), [&](int a, int b) {
    return wishes[a].key != wishes[b].key ? wishes[a].key < wishes[b].key : a < b;
  });
  const auto rank = std::find(ranks.begin(), ranks.end(), parent.rank()) - ranks.begin();
  child =
      Geometry::create(device, reservation.grant(),
                       parent.members().select(RankMap(std::move(ranks))), static_cast<int>(rank));
}

}  // namespace

Task split(Geometry& parent, int colour, int key, Operation::Form form, OwnedGeometry& child) {
  Reservation reservation = parent.reserve();
  return split_by_gathering(parent.device(), parent, std::move(reservation), parent.next_tag(),
                            {colour, key}, form, child);
}

}  // namespace plumb
