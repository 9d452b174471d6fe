#pragma once

#include <cstdint>
#include <string>

namespace plumb::record {

// Makes the folder, and returns where the job's collection will go. The path is absolute, as the
// application may change its directory.
std::string prepare_job_file(const std::string& folder, uint32_t job);

}  // namespace plumb::record
