// Settings given in code.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "plumb/error.hpp"

#pragma GCC visibility push(default)
namespace plumb::v1 {

// Values that take the place of the environment's. `plumb info` lists the names.
class Settings {
 public:
  // Such as set("PLUMB_EAGER_LIMIT", "4K"). Throws Error::Kind::setting for a bad name or value.
  Settings& set(std::string_view name, std::string_view value);

 private:
  friend struct Internals;
  std::vector<std::pair<std::string, std::string>> values_;
};

}  // namespace plumb::v1
#pragma GCC visibility pop
