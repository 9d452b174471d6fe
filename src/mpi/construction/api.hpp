#pragma once

#include "src/mpi/comm/comm.hpp"
#include "src/mpi/group/group.hpp"

namespace plumb::mpi::api {

void Comm_dup(const Front& front, Comm& comm, CommHandle& newcomm);
void Comm_dup_with_info(Comm& comm, Info* info, CommHandle& newcomm);
void Comm_idup(const Front& front, Comm& comm, CommHandle& newcomm, RequestHandle& request);
void Comm_idup_with_info(Comm& comm, Info* info, CommHandle& newcomm, RequestHandle& request);

void Comm_split(Comm& comm, int color, int key, CommHandle& newcomm);
void Comm_split_type(Comm& comm, int split_type, int key, Info* info, CommHandle& newcomm);
void Comm_create(Comm& comm, Group& group, CommHandle& newcomm);
void Comm_create_group(Comm& comm, Group& group, int tag, CommHandle& newcomm);

void Intercomm_merge(Comm& intercomm, int high, CommHandle& newintracomm);
void Get_hw_resource_info(InfoHandle& hw_info);

}  // namespace plumb::mpi::api
