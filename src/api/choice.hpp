#pragma once

#include "src/api/held_geometry.hpp"

namespace plumb::api {

// The algorithm that the caller has named, or else the one that the geometry's rules give. Throws
// if the named one cannot serve the call.
Choice choose_for(const HeldGeometry& held, const Call& call, Operation::Form form,
                  std::string_view named);

}  // namespace plumb::api
