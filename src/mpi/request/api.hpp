#pragma once

#include "src/mpi/base/argument.hpp"
#include "src/mpi/request/request.hpp"
#include "src/mpi/runtime/chapter.hpp"

namespace plumb::mpi::api {

// The calls that wait and test are in completion.hpp.
void Request_free(RequestHandle& request);
void Cancel(RequestHandle& request);
void Start(RequestHandle& request);
void Test_cancelled(const Status& status, int& flag);
void Status_set_cancelled(Status& status, int flag);
void Grequest_start(const Front& front, AnyFunction* query_fn, AnyFunction* free_fn,
                    AnyFunction* cancel_fn, void* extra_state, RequestHandle& request);
void Grequest_complete(Request& request);

}  // namespace plumb::mpi::api

namespace plumb::mpi {

std::unique_ptr<Chapter> open_detached_requests();

}  // namespace plumb::mpi
