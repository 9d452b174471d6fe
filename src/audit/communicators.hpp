#pragma once

#include "src/audit/report/findings.hpp"
#include "src/mpi/comm/comm.hpp"

// What the reports say of communicators and their traffic.
namespace plumb::audit {

// Such as `MPI_COMM_WORLD`, `communicator "rows"` and `an unnamed communicator of 4 ranks`.
std::string label_of(const mpi::Object& object);

// World, self, and each communicator that the application holds and may use.
std::vector<const mpi::Comm*> usable_communicators();

// Whether it has members of another job.
bool spans_jobs(const mpi::Comm& comm);

// Adds the application's messages that have arrived here and have no receive.
void add_unreceived_messages(Findings& findings);

}  // namespace plumb::audit
