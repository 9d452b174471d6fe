#pragma once

#include "src/audit/report/findings.hpp"

namespace plumb::audit {

// The kinds of finding in a hang report, beside unreceived messages. For the three kinds of wait,
// the detail says on what and for what, and an example says which peers one rank waits for.
namespace hang_kind {
inline constexpr const char* receive = "receive";
inline constexpr const char* send = "send";
inline constexpr const char* wait = "wait";
// Ends one of those three, for a rank that spins on a call which tests.
inline constexpr const char* polled = ", polled";
// A rank that computes, or has only just begun to wait.
inline constexpr const char* busy = "busy";
// The same where more is known: the call that it is in, if any, and its stack or else a detail.
inline constexpr const char* running = "running";
// Something that could still end a rank's wait. The detail says what.
inline constexpr const char* outside_waker = "outside waker";
}  // namespace hang_kind

// For ranks of which one at least has waited `seconds`.
std::string slow_report(const Findings& findings, int64_t seconds, int job_size, bool ends_job);
// `holds_sends` says that no send has been buffered.
std::string deadlock_report(const Findings& findings, int job_size, bool holds_sends);
// What both have below their first line.
std::string whereabouts(const Findings& findings, int job_size);

}  // namespace plumb::audit
