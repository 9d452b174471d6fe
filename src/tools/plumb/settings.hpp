#pragma once

#include <fmt/core.h>

#include <cstdio>

#include "device/core/settings.hpp"

namespace plumb::tool {

// For a subcommand that reads settings. Its workers are spared the variables, so that it is said
// once.
inline void remark_on_unknown_settings() {
  for (const std::string& line : Settings::unknown_in_environment())
    fmt::print(stderr, "plumb: {}\n", line);
  Settings::unset_unknown_variables();
}

}  // namespace plumb::tool
