#pragma once

#include "src/mpi/comm/comm.hpp"
#include "src/mpi/group/group.hpp"

namespace plumb::mpi::api {

void Comm_rank(Comm& comm, int& rank);
void Comm_size(Comm& comm, int& size);
void Comm_group(Comm& comm, MPI_Group& group);
void Comm_test_inter(Comm& comm, int& flag);
void Comm_remote_size(Comm& comm, int& size);
void Comm_remote_group(Comm& comm, MPI_Group& group);
void Comm_compare(Comm& comm1, Comm& comm2, int& result);
void Comm_set_info(Comm& comm, Info* info);
void Comm_get_info(Comm& comm, MPI_Info& info_used);
void Comm_free(MPI_Comm& comm);

void Comm_dup(Comm& comm, MPI_Comm& newcomm);
void Comm_dup_with_info(Comm& comm, Info* info, MPI_Comm& newcomm);
void Comm_idup(Comm& comm, MPI_Comm& newcomm, MPI_Request& request);
void Comm_idup_with_info(Comm& comm, Info* info, MPI_Comm& newcomm, MPI_Request& request);

void Comm_split(Comm& comm, int color, int key, MPI_Comm& newcomm);
void Comm_split_type(Comm& comm, int split_type, int key, Info* info, MPI_Comm& newcomm);
void Comm_create(Comm& comm, Group& group, MPI_Comm& newcomm);
void Comm_create_group(Comm& comm, Group& group, int tag, MPI_Comm& newcomm);

void Intercomm_create(Comm& local_comm, int local_leader, MPI_Comm peer_comm, int remote_leader,
                      int tag, MPI_Comm& newintercomm);
void Intercomm_merge(Comm& intercomm, int high, MPI_Comm& newintracomm);

}  // namespace plumb::mpi::api
