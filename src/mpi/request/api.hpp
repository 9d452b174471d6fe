#pragma once

#include "src/mpi/base/argument.hpp"
#include "src/mpi/request/request.hpp"

namespace plumb::mpi::api {

void Wait(MPI_Request& request, MPI_Status* status);
void Test(MPI_Request& request, int& flag, MPI_Status* status);
void Waitall(int count, MPI_Request* requests, MPI_Status* statuses);
void Testall(int count, MPI_Request* requests, int& flag, MPI_Status* statuses);
void Waitany(int count, MPI_Request* requests, int& index, MPI_Status* status);
void Testany(int count, MPI_Request* requests, int& index, int& flag, MPI_Status* status);
void Waitsome(int count, MPI_Request* requests, int& outcount, int* indices, MPI_Status* statuses);
void Testsome(int count, MPI_Request* requests, int& outcount, int* indices, MPI_Status* statuses);
void Request_get_status(Request* request, int& flag, MPI_Status* status);
void Request_free(MPI_Request& request);
void Cancel(MPI_Request& request);
void Start(MPI_Request& request);
void Startall(int count, MPI_Request* requests);
void Test_cancelled(const MPI_Status& status, int& flag);
void Status_set_cancelled(MPI_Status& status, int flag);
void Grequest_start(MPI_Grequest_query_function* query_fn, MPI_Grequest_free_function* free_fn,
                    MPI_Grequest_cancel_function* cancel_fn, void* extra_state,
                    MPI_Request& request);
void Grequest_complete(Request& request);

}  // namespace plumb::mpi::api
