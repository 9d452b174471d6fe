#pragma once

// This folder starts and stops the runtime. MPI_Init and all sessions share one.
//
// The first of them starts it, which is collective over the job. A session leaves that to a thread,
// and the first call that needs the runtime waits for it. MPI_Finalize stops it if no rank
// has a session open. Otherwise it lasts until the process exits, so that to open and close a
// session is local, and ranks may do so as often as they like.
namespace plumb::mpi {

// Also binds MPI_COMM_WORLD and MPI_COMM_SELF.
void start_world_model(bool with_threads);
void end_world_model();

// Call the first before a session's handle is published, and the second after it is retired.
void start_for_session();
void end_of_session();

// For this folder. Both are collective over the job. While the device's API holds the process's
// instance open, the runtime stays until that lets go too.
void start_runtime();
void stop_runtime();

}  // namespace plumb::mpi
