#pragma once

#include <unistd.h>

#include "device/core/error.hpp"
#include "device/platform/module.hpp"

namespace plumb {

// Returns `file_name`, or says which library Plumb was built without.
inline std::string require_module(const char* file_name, std::string_view need,
                                  std::string_view package) {
  if (access((library_folder() + "/" + file_name).c_str(), F_OK) != 0)
    fail(Fault::unreachable, "{}, but Plumb was built without {}; install {} and build it again",
         need, file_name, package);
  return file_name;
}

// Calls into a module. An Error made there points into the module's code, which may be unloaded
// while the stack unwinds, so the caller gets a copy.
template <class Call>
decltype(auto) call_module(Call call) {
  try {
    return call();
  } catch (const Error& error) {
    throw Error(error.fault(), error.what());
  }
}

}  // namespace plumb
