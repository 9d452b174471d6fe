#pragma once

#include "device/transport/socket/listener.hpp"
#include "src/mpi/dynamic/wire.hpp"
#include "src/mpi/runtime/runtime.hpp"

// The jobs that this process is connected to. One stays so while anything but the directory holds
// its Job, as each communicator with members of it does.
namespace plumb::mpi {

// Where other jobs reach this process. The first call starts to listen.
SocketAddress own_socket_address(bool from_other_hosts);

// Writes the placement of each job that has a member in `members`.
void describe_jobs(const ConnectionTable& members, WireWriter& into);
// Connects to the jobs so described, whose processes `names` listen at `addresses`.
std::vector<Ref<const Job>> admit_jobs(WireReader& description,
                                       const std::vector<ProcessName>& names,
                                       const std::vector<SocketAddress>& addresses);

// Gives back the connections, descriptors and directory entries of the jobs that nothing holds.
void release_unused_jobs();
// Waits until the kernel has all that was sent to other jobs.
void flush_to_other_jobs();

// Whether a wait fails when a job that is still connected has died. Finalize has no need to.
void mind_lost_jobs(bool mind);

// The settings that all ranks of a job, and so all connected jobs, must share: NAME=value.
std::vector<std::string> shared_settings();

}  // namespace plumb::mpi
