#include "src/mpi/request/api.hpp"

namespace plumb::mpi::api {

void Request_free(RequestHandle& handle) {
  Request& request = resolve<Request>(handle, "request");
  request.detach();
  const RequestHandle freed = std::exchange(handle, MPI_REQUEST_NULL);
  release_request(freed, request);
}

void Cancel(RequestHandle& handle) {
  Request& request = resolve<Request>(handle, "request");
  const Ref<Request> kept(request);
  if (request.is_active()) request.cancel();
  // A send to this very process is withdrawn in two rounds, and programs count on that being over.
  for (int round = 0; round < 2 && !request.is_done(); ++round) device().progress().advance();
  device().progress().wake_threads();
}

void Start(RequestHandle& handle) {
  Request& request = resolve<Request>(handle, "request");
  try {
    if (!request.is_persistent()) raise(MPI_ERR_REQUEST, "request is not persistent");
    if (request.is_active() && !request.is_done())
      raise(MPI_ERR_REQUEST, "request is still active");
    request.start();
  } catch (Failure& failure) {
    failure.owner = Ref<Object>(request.owner());
    throw;
  }
}

void Test_cancelled(const Status& status, int& flag) { flag = status.is_cancelled != 0; }
void Status_set_cancelled(Status& status, int flag) { status.is_cancelled = flag != 0; }

}  // namespace plumb::mpi::api
