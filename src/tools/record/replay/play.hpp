#pragma once

#include "device/geometry/device.hpp"
#include "src/tools/record/replay/cases.hpp"

namespace plumb::record {

// One rank's part in a case, on a world of the scenario's size. Throws for a wrong result. An
// algorithm that the job turns out not to allow is not run, and clears `served`.
Task play(Geometry& world, const Scenario& scenario, const Algorithm* forced, bool& served);

// The calls that have no table, and so no rehearsal.
Task play_with_neighbours(Team team, const Scenario& scenario);
Task play_between_groups(Team team, const Scenario& scenario);

}  // namespace plumb::record
