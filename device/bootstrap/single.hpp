#pragma once

#include "device/bootstrap/bootstrap.hpp"

namespace plumb {

// A job of this process alone. It starts a plumbrun of its own when it first spawns or publishes.
std::unique_ptr<Bootstrap> open_single_bootstrap();

}  // namespace plumb
