#pragma once

#include <exception>

#include "device/core/error.hpp"
#include "plumb/error.hpp"

namespace plumb::api {

v1::Error public_error(const Error& error, std::string_view call);
// Inside a catch block: the exception in flight, which is the caller's own, as a public error.
v1::Error callback_error(std::string_view what_threw);

// For a call that needs no device.
template <class Body>
decltype(auto) publicly(const char* call, Body body) {
  try {
    return body();
  } catch (const Error& error) {
    throw public_error(error, call);
  }
}

// Throws Error::Kind::invalid_argument.
[[noreturn, gnu::cold, gnu::noinline]] void refuse(const char* call, const char* cause);

}  // namespace plumb::api
