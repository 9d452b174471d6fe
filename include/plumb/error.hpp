// What the device library throws.
#pragma once

#include <stdexcept>
#include <string>

#pragma GCC visibility push(default)
namespace plumb::v1 {

// `what()` names the call and the cause. A call that is refused for its arguments has done nothing.
class Error : public std::runtime_error {
 public:
  enum class Kind {
    // Misuse: a bad argument, or an object that has been destroyed, moved from or finalized.
    invalid_argument,
    // A message was longer than the buffer that received it, and has been cut.
    truncated,
    // A stated limit was reached.
    exhausted,
    // A peer seems to have ended.
    unreachable,
    // Something cannot be had or reached.
    unavailable,
    // A peer sent something impossible.
    protocol,
    setting,
    // A system call failed.
    system,
    // A bug in Plumb.
    internal,
    // One of the caller's own functions threw.
    callback,
  };

  Error(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

// The library's way to the private members of the classes in these headers.
struct Internals;

}  // namespace plumb::v1
#pragma GCC visibility pop
