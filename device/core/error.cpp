#include "device/core/error.hpp"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace plumb {

void throw_error(Fault fault, fmt::string_view text, fmt::format_args args) {
  throw Error(fault, fmt::vformat(text, args));
}

void fail_with_errno(std::string_view action) {
  const char* cause = std::strerror(errno);
  fail(Fault::system, "{}: {}", action, cause);
}

void die(std::string_view message) {
  std::fprintf(stderr, "plumb: bug in Plumb: %.*s\n", static_cast<int>(message.size()),
               message.data());
  std::abort();
}

}  // namespace plumb
