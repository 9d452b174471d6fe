#include "device/collective/node/pipeline.hpp"

namespace plumb {

Task reduce_pieces(Team team, const Reduction* reduction, Buffer own, Buffer out) {
  Partial partial(team.pool(), reduction, own, out);
  for (int distance = 1; distance < team.size(); ++distance) {
    if (partial.try_absorb(team, team.ahead(distance), false)) continue;
    co_await team.receive(team.ahead(distance), partial.landing());
    partial.absorb(false);
  }
  partial.settle();
}

}  // namespace plumb
