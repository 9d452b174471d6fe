#pragma once

#include "src/mpi/comm/comm.hpp"

// Arguments that matter only at the root are taken unchecked.
namespace plumb::mpi::api {

void Comm_spawn(const char* command, char** argv, int maxprocs, MPI_Info info, int root, Comm& comm,
                MPI_Comm& intercomm, int* errcodes);
void Comm_spawn_multiple(int count, char** commands, char*** argvs, const int* maxprocs,
                         const MPI_Info* infos, int root, Comm& comm, MPI_Comm& intercomm,
                         int* errcodes);
void Comm_get_parent(MPI_Comm& parent);

void Open_port(Info* info, char& port_name);
void Close_port(const char* port_name);
void Comm_accept(const char* port_name, MPI_Info info, int root, Comm& comm, MPI_Comm& newcomm);
void Comm_connect(const char* port_name, MPI_Info info, int root, Comm& comm, MPI_Comm& newcomm);
void Comm_join(int fd, MPI_Comm& intercomm);
void Comm_disconnect(MPI_Comm& comm);

void Publish_name(std::string_view service_name, Info* info, std::string_view port_name);
void Unpublish_name(std::string_view service_name, Info* info, std::string_view port_name);
void Lookup_name(std::string_view service_name, Info* info, char& port_name);

}  // namespace plumb::mpi::api
