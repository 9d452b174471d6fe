#pragma once

#include <unistd.h>

#include "device/core/error.hpp"
#include "device/platform/module.hpp"

namespace plumb {

// Loads plumb_<name>.so and returns its plumb_open_<name>, or says which package Plumb was built
// without. These modules are linked with `-z nodelete`, and stay loaded: the libraries behind them
// leave memory behind, which a leak checker can attribute only while their code is there.
template <class Function>
Function* load_entry(std::string_view name, std::string_view need, std::string_view package) {
  const std::string file = fmt::format("plumb_{}.so", name);
  if (access((library_folder() + "/" + file).c_str(), F_OK) != 0)
    fail(Fault::unavailable, "{}, but Plumb was built without {}; install {} and build it again",
         need, file, package);
  return Module(file).function<Function>(fmt::format("plumb_open_{}", name).c_str());
}

}  // namespace plumb
