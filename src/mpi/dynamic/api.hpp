#pragma once

#include "src/mpi/comm/comm.hpp"
#include "src/mpi/runtime/chapter.hpp"

// Arguments that matter only at the root are taken unchecked.
namespace plumb::mpi::api {

void Comm_spawn(const Front& front, const char* command, char** argv, int maxprocs, InfoHandle info,
                int root, Comm& comm, CommHandle& intercomm, int* errcodes);
void Comm_spawn_multiple(const Front& front, int count, char** commands, char*** argvs,
                         const int* maxprocs, HandleList<Kind::info> infos, int root, Comm& comm,
                         CommHandle& intercomm, int* errcodes);
void Comm_get_parent(CommHandle& parent);

void Intercomm_create(Comm& local_comm, int local_leader, CommHandle peer_comm, int remote_leader,
                      int tag, CommHandle& newintercomm);
void Open_port(const Front& front, Info* info, char& port_name);
void Close_port(const char* port_name);
void Comm_accept(const char* port_name, InfoHandle info, int root, Comm& comm, CommHandle& newcomm);
void Comm_connect(const char* port_name, InfoHandle info, int root, Comm& comm,
                  CommHandle& newcomm);
void Comm_join(int fd, CommHandle& intercomm);
void Comm_disconnect(CommHandle& comm);

void Publish_name(const Front& front, std::string_view service_name, Info* info,
                  std::string_view port_name);
void Unpublish_name(std::string_view service_name, Info* info, std::string_view port_name);
void Lookup_name(const Front& front, std::string_view service_name, Info* info, char& port_name);

}  // namespace plumb::mpi::api

namespace plumb::mpi {

std::unique_ptr<Chapter> open_connected_jobs();
std::unique_ptr<Chapter> open_parent();
std::unique_ptr<Chapter> open_ports();

}  // namespace plumb::mpi
