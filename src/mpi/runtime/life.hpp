#pragma once

// When the runtime starts and stops. MPI_Init and all sessions share one.
//
// The first of them starts it, which is collective over the job. MPI_Finalize stops it if no rank
// has a session open. Otherwise it lasts until the process exits, so that to open and close a
// session is local, and ranks may do so as often as they like.
namespace plumb::mpi {

// Also binds MPI_COMM_WORLD and MPI_COMM_SELF.
void start_world_model(bool with_threads);
void end_world_model();

// Call the first before a session's handle is published, and the second after it is retired.
void start_for_session();
void end_of_session();

// The application has asked for MPI_THREAD_MULTIPLE, or has used sessions.
bool any_thread_may_call();
// The application has asked for MPI_THREAD_MULTIPLE itself.
bool may_call_back_from_any_thread();

}  // namespace plumb::mpi
