#include <algorithm>
#include <optional>

#include "src/mpi/request/api.hpp"
#include "src/mpi/request/waiting.hpp"

namespace plumb::mpi::api {
namespace {

using Requests = std::span<MPI_Request>;

Requests checked_requests(int count, MPI_Request* requests) {
  if (count < 0) raise(MPI_ERR_ARG, "count is {}, which is negative", count);
  if (count > 0 && !requests) raise(MPI_ERR_REQUEST, "array_of_requests is a null pointer");
  return {requests, static_cast<size_t>(count)};
}

// Null for a null or inactive request.
Request* active_request(MPI_Request handle) {
  Request* request = resolve_optional<Request>(handle, "request");
  return request && request->is_active() ? request : nullptr;
}

void report_nothing(MPI_Status* status) {
  set_empty_status(status);
  if (status) status->MPI_ERROR = MPI_SUCCESS;
}

MPI_Status* status_at(MPI_Status* statuses, size_t index) {
  return statuses ? statuses + index : nullptr;
}

void let_go(MPI_Request& handle, Request& request) {
  try {
    request.release();
  } catch (...) {
    retire<Request>(handle, "request");
    throw;
  }
  library().handles.retire(request);
  handle = MPI_REQUEST_NULL;
}

void put_away(MPI_Request& handle, Request& request) {
  if (request.is_persistent()) return request.deactivate();
  let_go(handle, request);
}

// A failed request is put away like any other, and its error goes to its own object's handler.
void conclude(MPI_Request& handle, Request& request, MPI_Status* status) {
  try {
    request.report(status);
  } catch (...) {
    Failure failure = current_failure();
    failure.owner = Ref<Object>(request.owner());
    put_away(handle, request);
    throw std::move(failure);
  }
  put_away(handle, request);
}

// Concludes several requests, and raises MPI_ERR_IN_STATUS afterwards if any failed.
class Conclusions {
 public:
  void add(MPI_Request& handle, Request& request, MPI_Status* status, size_t index) {
    int code = MPI_SUCCESS;
    try {
      conclude(handle, request, status);
    } catch (const Failure& failure) {
      code = failure.code;
      if (!first_) {
        first_.emplace(MPI_ERR_IN_STATUS, fmt::format("request {}: {}", index, failure.message));
        first_->owner = failure.owner;
      }
    }
    if (status) status->MPI_ERROR = code;
  }
  void finish() {
    if (first_) throw std::move(*first_);
  }

 private:
  std::optional<Failure> first_;
};

// What drives all of these: with only a shard's lock held, they are all of that shard.
Progress& progress_for(Requests requests) {
  if (!library().lock.is_whole_held()) [[unlikely]]
    for (MPI_Request handle : requests)
      if (const Request* request = resolve_optional<Request>(handle, "request"))
        return request->shard().progress;
  return device().progress();
}

[[gnu::noinline]] void await_among(const Request& request, Requests awaited) {
  const Waiting waiting(awaited);
  request.shard().progress.wait(request.done());
}

// Each is put away as soon as it is done, while the later ones are still on their way.
[[gnu::flatten]] void conclude_all(Requests requests, MPI_Status* statuses) {
  Conclusions conclusions;
  for (size_t index = 0; index < requests.size(); ++index) {
    Request* request = active_request(requests[index]);
    if (!request) {
      report_nothing(status_at(statuses, index));
      continue;
    }
    if (!request->is_done()) await_among(*request, requests.subspan(index));
    conclusions.add(requests[index], *request, status_at(statuses, index), index);
  }
  conclusions.finish();
}

constexpr int none_done = -1;

// The first request that is done, none_done, or MPI_UNDEFINED if none is active.
int first_done(Requests requests) {
  int result = MPI_UNDEFINED;
  const auto is_null = [](MPI_Request handle) { return handle == MPI_REQUEST_NULL; };
  for (size_t index = std::ranges::find_if_not(requests, is_null) - requests.begin();
       index < requests.size(); ++index) {
    const Request* request = active_request(requests[index]);
    if (request && request->is_done()) return static_cast<int>(index);
    if (request) result = none_done;
  }
  return result;
}

int await_first(Requests requests) {
  int found = first_done(requests);
  if (found != none_done) return found;
  const Waiting waiting(requests);
  progress_for(requests).wait_until([&] { return (found = first_done(requests)) != none_done; },
                                    [&] {
                                      std::vector<Signal*> signals;
                                      for (MPI_Request handle : requests)
                                        if (const Request* request = active_request(handle))
                                          signals.push_back(&request->done());
                                      return signals;
                                    });
  return found;
}

int test_first(Requests requests) {
  const int found = first_done(requests);
  if (found != none_done) return found;
  const Waiting waiting(requests);
  return progress_for(requests).advance_politely() ? first_done(requests) : none_done;
}

// Any would do by the standard, but programs with several receives posted, HPCC among them, take a
// peer's "finished" to mean that its earlier messages have been returned.
int earliest_done(Requests requests, int first) {
  // So that to drain an array in the order of completion does not search all of it each time.
  [[gnu::tls_model("initial-exec")]] static constinit thread_local struct {
    const MPI_Request* array = nullptr;
    uint32_t order = 0;
  } last;
  const Request* earliest = active_request(requests[first]);
  const bool is_next = last.array == requests.data() && earliest->done().order() - last.order <= 1;
  for (size_t index = first + 1; !is_next && index < requests.size(); ++index) {
    const Request* request = active_request(requests[index]);
    if (!request || !request->is_done() || !request->was_done_before(*earliest)) continue;
    earliest = request;
    first = static_cast<int>(index);
  }
  last = {requests.data(), earliest->done().order()};
  return first;
}

[[gnu::noinline]] void conclude_one(Requests requests, int found, int& index, MPI_Status* status) {
  if (found >= 0) found = earliest_done(requests, found);
  index = found;
  if (found == MPI_UNDEFINED) report_nothing(status);
  if (found >= 0) conclude(requests[found], *active_request(requests[found]), status);
}

void conclude_some(Requests requests, int first, int& outcount, int* indices,
                   MPI_Status* statuses) {
  outcount = first == MPI_UNDEFINED ? MPI_UNDEFINED : 0;
  if (first < 0) return;
  if (!indices) raise(MPI_ERR_ARG, "array_of_indices is a null pointer");
  Conclusions conclusions;
  for (size_t index = first; index < requests.size(); ++index) {
    Request* request = active_request(requests[index]);
    if (!request || !request->is_done()) continue;
    indices[outcount] = static_cast<int>(index);
    conclusions.add(requests[index], *request, status_at(statuses, outcount++), index);
  }
  conclusions.finish();
}

bool all_done(Requests requests) {
  for (MPI_Request handle : requests)
    if (const Request* request = active_request(handle); request && !request->is_done())
      return false;
  return true;
}

bool test_done(const Request& request) {
  if (!request.is_done()) request.shard().progress.advance_politely();
  return request.is_done();
}

}  // namespace

[[gnu::flatten]] void Wait(MPI_Request& handle, MPI_Status* status) {
  Request* request = active_request(handle);
  if (!request) return report_nothing(status);
  if (!request->is_done()) await_among(*request, {&handle, 1});
  conclude(handle, *request, status);
}

[[gnu::flatten]] void Test(MPI_Request& handle, int& flag, MPI_Status* status) {
  Request* request = active_request(handle);
  const Waiting waiting(std::span(&handle, 1));
  flag = !request || test_done(*request);
  if (!request) return report_nothing(status);
  if (flag) conclude(handle, *request, status);
}

void Waitall(int count, MPI_Request* array, MPI_Status* statuses) {
  conclude_all(checked_requests(count, array), statuses);
}

void Testall(int count, MPI_Request* array, int& flag, MPI_Status* statuses) {
  const Requests requests = checked_requests(count, array);
  const Waiting waiting(requests);
  flag = all_done(requests);
  if (!flag) flag = progress_for(requests).advance_politely() && all_done(requests);
  if (flag) conclude_all(requests, statuses);
}

void Waitany(int count, MPI_Request* array, int& index, MPI_Status* status) {
  const Requests requests = checked_requests(count, array);
  conclude_one(requests, await_first(requests), index, status);
}

[[gnu::flatten]] void Testany(int count, MPI_Request* array, int& index, int& flag,
                              MPI_Status* status) {
  const Requests requests = checked_requests(count, array);
  const int found = test_first(requests);
  flag = found != none_done;
  index = MPI_UNDEFINED;
  if (flag) conclude_one(requests, found, index, status);
}

// These two look at the transports first, so that one busy peer cannot hide the others.
void Waitsome(int count, MPI_Request* array, int& outcount, int* indices, MPI_Status* statuses) {
  const Requests requests = checked_requests(count, array);
  progress_for(requests).advance();
  conclude_some(requests, await_first(requests), outcount, indices, statuses);
}

void Testsome(int count, MPI_Request* array, int& outcount, int* indices, MPI_Status* statuses) {
  const Requests requests = checked_requests(count, array);
  const Waiting waiting(requests);
  progress_for(requests).advance_politely();
  conclude_some(requests, first_done(requests), outcount, indices, statuses);
}

void Request_get_status(Request* request, int& flag, MPI_Status* status) {
  flag = 1;
  if (!request || !request->is_active()) return report_nothing(status);
  flag = test_done(*request);
  try {
    if (flag) request->report(status);
  } catch (Failure& failure) {
    failure.owner = Ref<Object>(request->owner());
    throw;
  }
}

void Request_free(MPI_Request& handle) {
  Request& request = resolve<Request>(handle, "request");
  request.detach();
  let_go(handle, request);
}

void Cancel(MPI_Request& handle) {
  Request& request = resolve<Request>(handle, "request");
  const Ref<Request> kept(request);
  if (request.is_active()) request.cancel();
  // A send to this very process is withdrawn in two rounds, and programs count on that being over.
  for (int round = 0; round < 2 && !request.is_done(); ++round) device().progress().advance();
  device().progress().wake_threads();
}

void Start(MPI_Request& handle) {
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

void Startall(int count, MPI_Request* array) {
  for (MPI_Request& handle : checked_requests(count, array)) Start(handle);
}

void Test_cancelled(const MPI_Status& status, int& flag) { flag = status._cancelled != 0; }
void Status_set_cancelled(MPI_Status& status, int flag) { status._cancelled = flag != 0; }

}  // namespace plumb::mpi::api
