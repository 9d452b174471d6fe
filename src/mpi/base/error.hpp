#pragma once

#include <exception>
#include <string>

#include <fmt/core.h>

#include "src/mpi/base/object.hpp"

namespace plumb::mpi {

// An error on its way to the entry point, which adds the call's name and the rank, and hands it to
// an error handler. The text names the argument and the cause.
class Failure : public std::exception {
 public:
  Failure(int error_code, std::string text) : code(error_code), message(std::move(text)) {}
  const char* what() const noexcept override { return message.c_str(); }

  int code;
  std::string message;
  // The object whose handler hears of it, where that is not the call's own argument.
  Ref<Object> owner;
};

[[noreturn, gnu::cold]] void throw_failure(int code, fmt::string_view text, fmt::format_args args);

template <class... Args>
[[noreturn, gnu::cold, gnu::noinline]] void raise(int code, fmt::format_string<Args...> text,
                                                  Args&&... args) {
  throw_failure(code, text, fmt::make_format_args(args...));
}

// For a message: the name of one of the core's constants, or else the number.
std::string shown(int value);

// Inside a catch block: the exception in flight, be it the device's or std::bad_alloc, as a
// Failure. For Fault::unreachable it first waits; see device/bootstrap/first_cause.hpp.
Failure current_failure() noexcept;

}  // namespace plumb::mpi
