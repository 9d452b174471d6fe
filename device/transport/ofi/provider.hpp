#pragma once

#include <rdma/fabric.h>

#include <memory>

#include "device/core/settings.hpp"

namespace plumb::ofi {

struct FreeInfo {
  void operator()(fi_info* info) const { fi_freeinfo(info); }
};
using Info = std::unique_ptr<fi_info, FreeInfo>;

// The best provider and domain that the settings allow. Throws Fault::setting, listing what
// there is, if none will do.
Info choose_provider(const Settings& settings);

}  // namespace plumb::ofi
