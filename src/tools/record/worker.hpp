#pragma once

#include <functional>

#include "device/geometry/device.hpp"

namespace plumb::record {

// Runs `work` as one rank of the job that started this process, on the device alone, and checks the
// ledger afterwards. If anything throws, `complain` hears why and the job is ended.
void run_as_rank(const Settings& settings, const std::function<void(Geometry& world)>& work,
                 const std::function<void(std::string_view cause)>& complain);

}  // namespace plumb::record
