#pragma once

#include <fmt/core.h>

#include <exception>
#include <string>
#include <string_view>

// This folder holds what every layer stands on: errors, settings, pools, the ledger of live
// objects, and tasks with their scheduler. This header has the errors.
namespace plumb {

enum class Fault {
  invalid_argument,
  truncated,    // a message was longer than the buffer that received it
  exhausted,    // a stated limit was reached
  unreachable,  // a peer seems to have ended; see device/bootstrap/first_cause.hpp
  unavailable,  // something cannot be had or reached, with no sign that a peer has ended
  protocol,     // a peer sent something impossible
  setting,
  system,
  internal,
};

class Error : public std::exception {
 public:
  Error(Fault fault, std::string message) : fault_(fault), message_(std::move(message)) {}
  Fault fault() const { return fault_; }
  const char* what() const noexcept override { return message_.c_str(); }

 private:
  Fault fault_;
  std::string message_;
};

[[noreturn, gnu::cold]] void throw_error(Fault fault, fmt::string_view text, fmt::format_args args);

template <class... Args>
[[noreturn, gnu::cold]] void fail(Fault fault, fmt::format_string<Args...> text, Args&&... args) {
  throw_error(fault, text, fmt::make_format_args(args...));
}

// Throws Fault::system, with errno's text after `action`.
[[noreturn, gnu::cold]] void fail_with_errno(std::string_view action);

// For a broken invariant where nothing can be thrown.
[[noreturn, gnu::cold]] void die(std::string_view message);

}  // namespace plumb
