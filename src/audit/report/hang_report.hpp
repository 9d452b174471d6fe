#pragma once

#include "src/audit/report/findings.hpp"

namespace plumb::audit {

// The kinds of finding in a hang report, beside unreceived messages. For the three kinds of wait,
// the detail says on what and for what, and an example says which peers one rank waits for.
namespace hang_kind {
inline constexpr const char* receive = "receive";
inline constexpr const char* send = "send";
inline constexpr const char* wait = "wait";
// A rank that computes, polls, or has only just begun to wait.
inline constexpr const char* busy = "busy";
// Something that could still end a rank's wait. The detail says what.
inline constexpr const char* hope = "hope";
}  // namespace hang_kind

// For ranks of which one at least has waited `seconds`.
std::string slow_report(const Findings& findings, int64_t seconds, int job_size);
std::string deadlock_report(const Findings& findings, int job_size);

}  // namespace plumb::audit
