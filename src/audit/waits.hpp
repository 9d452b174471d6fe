#pragma once

#include "src/audit/parties.hpp"
#include "src/audit/stack/call_sites.hpp"

namespace plumb::audit {

// What a thread's blocking call waits for.
struct WaitDescription {
  Subject subject;
  Tally tally;
  // A thread that is not in MPI might end it at any thread level, as it would a generalized
  // request.
  bool may_end_from_outside = false;
  // It waits for a process of another job to turn up.
  bool awaits_another_job = false;
};

// Lets `describe_wait` name the communicator of the thread's current call.
void note_collective_on(const Party& party);

// Of the calling thread, which is inside a wait, or inside a test that has found nothing.
WaitDescription describe_wait(Device& device, const Clients& clients, CallSites& sites,
                              bool is_polling);

// Whether a message could come from outside the job.
bool is_connected_to_another_job(Device& device, const Clients& clients);

// Of the whole process; 0 if that cannot be told.
size_t thread_count();

}  // namespace plumb::audit
