#pragma once

#include <span>

#include "device/bootstrap/bootstrap.hpp"
#include "src/audit/report/findings.hpp"

// This folder gives a rank's last words their source lines, and says them once for all the ranks of
// a node that fail alike.
//
// A failing process may have a broken heap, so it only writes addresses to a socket. The node's
// first one starts the reporter, a program that listens there for a moment, reads the debug
// information, and prints.
namespace plumb::audit {

// From now on the node's ranks find each other, and a crash that has no handler is reported.
void watch_for_failures(const Identity& identity, const Settings& settings);
void stop_watching_for_failures();

// Prints the message and the calling thread's stack, for a process that is about to end. False if
// it could not. It allocates nothing, and a signal handler may call it.
bool tell_failure(std::string_view message);
// The same for a mistake that has several sides. Each has a detail, a call and a stack.
bool tell_failure(std::string_view message, std::span<const Subject> sides);

// An earlier call has a part in the error that this thread is about to raise. It is added to the
// report if that error is fatal. Only the first error's count until they are forgotten.
void note_sides_of_error(std::vector<Subject> sides);
// For a call of which only the return address was kept.
void note_side_of_error(std::string_view detail, const void* return_address);
void forget_sides_of_error();

}  // namespace plumb::audit
