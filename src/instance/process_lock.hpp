#pragma once

#include "device/platform/lock.hpp"

namespace plumb {

// Guards the process's instance, also while there is none.
extern Lock process_lock;

}  // namespace plumb
