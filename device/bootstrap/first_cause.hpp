#pragma once

#include "device/core/error.hpp"
#include "device/platform/clock.hpp"

// The first cause gives a job its message and its status.
//
// A rank can notice that a peer has ended before the launcher does, and only the launcher knows how
// it ended. So a rank whose error follows from another's failure first waits for the launcher to
// end the job. Only if it is still alive after that does it tell of the error. This asks nothing of
// the launcher, so it works under any, and before a rank has joined its job.
namespace plumb {

inline constexpr int64_t first_cause_nanoseconds = 5'000'000'000;

inline void wait_for_first_cause() { sleep_for(first_cause_nanoseconds); }

inline bool follows_from_peers_end(const std::exception& failure) {
  const auto* error = dynamic_cast<const Error*>(&failure);
  return error && error->fault() == Fault::unreachable;
}

}  // namespace plumb
