#pragma once

#include <rdma/fabric.h>

#include <memory>

#include "device/core/settings.hpp"
#include "device/transport/ofi/choice.hpp"

namespace plumb::ofi {

struct FreeInfo {
  void operator()(fi_info* info) const { fi_freeinfo(info); }
};
using Info = std::unique_ptr<fi_info, FreeInfo>;

// The best provider and domain that the settings allow. Throws Fault::setting, listing what
// there is, if none will do.
Info choose_provider(const Settings& settings, const Surroundings& surroundings = {});

// The version of libfabric, and a line for each usable provider with its devices.
std::string describe_providers(const Settings& settings);

}  // namespace plumb::ofi
