#pragma once

#include "device/geometry/device.hpp"

namespace plumb {

// What a job got, as one rank of it sees that: the lines of PLUMB_VERBOSE. Not collective.
std::string summary_of_job(Device& device);

}  // namespace plumb
