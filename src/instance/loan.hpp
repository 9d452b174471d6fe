#pragma once

#include <string>

#include "device/geometry/geometry.hpp"

namespace plumb {

// A communicator's geometry, which libmpi lends to libplumb under the process's lock.
struct GeometryLoan {
  Geometry* geometry = nullptr;
  // Keeps it alive.
  Ref<const Counted> lender;
  std::string label;
  // Why there is none.
  std::string refusal;
};

}  // namespace plumb
