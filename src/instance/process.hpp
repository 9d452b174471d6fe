#pragma once

#include "src/instance/instance.hpp"
#include "src/instance/process_lock.hpp"

// The instance that belongs to the job which started this process. There is at most one, whichever
// of Plumb's libraries the process loads. Nothing here has a destructor, since a process may call
// from any exit handler, or exit with threads still in a call.
namespace plumb {

// Null if there is none, or if it has not finished starting.
Instance* running_instance();

// Starts the instance, which is collective over the job, unless it is running. `settings` gives
// those for a start.
Instance& join_process(const std::function<Settings()>& settings, bool expects_threads = false);
// Has a thread do the start, and does not wait for the other ranks. Under plumbrun the thread gives
// up if one of them ends without starting.
void start_process_in_background(const Settings& settings);
bool is_starting_in_background();
// Waits for that thread, if there is one, and throws what it threw. Returns `running_instance()`.
Instance* await_background_start();
// What its caller has put off until then, or null. Whoever needs the instance first runs it, so
// that the same clients hold the instance open on every rank.
extern void (*finish_start)();
// Stops the instance, which is collective too. Returns what its ledger still had, which should be
// nothing.
Ledger stop_process();

// -1 before the process has met its launcher.
int rank_of_process();
// Prints "plumb: rank R: message" as one line on stderr.
void say(std::string_view message);
// Says it, and ends the job with `status`. It needs no lock, and a signal handler may call it.
[[noreturn]] void abort_job(int status, std::string_view message);

}  // namespace plumb
