#pragma once

#include "src/mpi/comm/comm.hpp"
#include "src/mpi/group/group.hpp"

namespace plumb::mpi::api {

void Comm_rank(Comm& comm, int& rank);
void Comm_size(Comm& comm, int& size);
void Comm_group(Comm& comm, GroupHandle& group);
void Comm_test_inter(Comm& comm, int& flag);
void Comm_remote_size(Comm& comm, int& size);
void Comm_remote_group(Comm& comm, GroupHandle& group);
void Comm_compare(Comm& comm1, Comm& comm2, int& result);
void Comm_set_info(Comm& comm, Info* info);
void Comm_get_info(Comm& comm, InfoHandle& info_used);
void Comm_free(CommHandle& comm);

void Comm_create_errhandler(const Front& front, AnyFunction* function,
                            ErrhandlerHandle& errhandler);
void Comm_set_errhandler(Comm& comm, ErrorHandler& errhandler);
void Comm_get_errhandler(Comm& comm, ErrhandlerHandle& errhandler);
void Comm_call_errhandler(const Front& front, Comm& comm, int errorcode);

}  // namespace plumb::mpi::api
