#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace plumb {

using Variables = std::vector<std::pair<const char*, std::string>>;

// What libfabric's variables are, unless the user has set them. It reads them as it loads, before
// a provider can be chosen: so they go by the provider that the user has named, if any, and else by
// whether the host has an RDMA device.
Variables fabric_variables(std::string_view provider, bool has_rdma_device, int job_size,
                           uint32_t job_id);

}  // namespace plumb
