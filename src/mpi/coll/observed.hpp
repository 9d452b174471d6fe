#pragma once

#include "src/events/events.hpp"
#include "src/mpi/coll/plan.hpp"

namespace plumb::mpi {

// A collective as the audit sees it. The plan must outlive the result.
CollectiveArguments arguments_of(const Plan& plan);

}  // namespace plumb::mpi
