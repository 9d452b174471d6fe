#pragma once

#include <optional>
#include <vector>

#include "src/mpi/request/api.hpp"
#include "src/mpi/request/waiting.hpp"

// The calls that wait and test. They use the application's arrays where those lie, so each front
// compiles them for its own two views, which are false for a null pointer or MPI_STATUS_IGNORE:
//
//   Requests   [index] gives a RequestHandle; is_null(index), clear(index), + count, and list()
//   Statuses   store(index, Status), and set_error(index, code)
namespace plumb::mpi::completion {

template <class Requests>
struct Awaitable {
  Awaitable(Requests array, int length) : handles(array), count(length) {
    if (length < 0) raise(MPI_ERR_ARG, "count is {}, which is negative", length);
    if (length > 0 && !array) raise(MPI_ERR_REQUEST, "array_of_requests is a null pointer");
  }

  // Null for a null or inactive request.
  Request* active(int index) const {
    if (handles.is_null(index)) return nullptr;
    Request& request = resolve<Request>(handles[index], "request");
    return request.is_active() ? &request : nullptr;
  }

  Waiting waiting(int from = 0) const {
    return {(handles + from).list(), static_cast<size_t>(count - from)};
  }

  // What drives all of these: with only a shard's lock held, they are all of that shard.
  Progress& progress() const {
    if (!library().lock.is_whole_held()) [[unlikely]]
      for (int index = 0; index < count; ++index)
        if (!handles.is_null(index))
          return resolve<Request>(handles[index], "request").shard().progress;
    return device().progress();
  }

  Requests handles;
  int count;
};

template <class Requests>
Awaitable<Requests> only(Requests request) {
  if (!request) raise(MPI_ERR_ARG, "request is a null pointer");
  return {request, 1};
}

template <class Statuses>
void report_nothing(Statuses statuses, int place = 0) {
  if (!statuses) return;
  statuses.store(place, Status());
  statuses.set_error(place, MPI_SUCCESS);
}

// What a call does with a request that is done: MPI_Request_get_status and its kin only look.
enum class Then { put_away, keep };

template <Then then, class Requests>
void put_away(Requests handles, int index, Request& request) {
  if constexpr (then == Then::put_away) {
    if (request.is_persistent()) return request.deactivate();
    const RequestHandle handle = handles[index];
    handles.clear(index);
    release_request(handle, request);
  }
}

// A failed request is put away like any other, and its error goes to its own object's handler.
template <Then then, class Requests, class Statuses>
void conclude(Requests handles, int index, Request& request, Statuses statuses, int place = 0) {
  Status status;
  try {
    request.report(statuses ? &status : nullptr);
  } catch (...) {
    Failure failure = current_failure();
    failure.owner = Ref<Object>(request.owner());
    if (statuses) statuses.store(place, status);
    put_away<then>(handles, index, request);
    throw std::move(failure);
  }
  if (statuses) statuses.store(place, status);
  put_away<then>(handles, index, request);
}

// Concludes several requests, and raises MPI_ERR_IN_STATUS afterwards if any failed.
template <Then then>
class Conclusions {
 public:
  template <class Requests, class Statuses>
  void add(Requests handles, int index, Request& request, Statuses statuses, int place) {
    int code = MPI_SUCCESS;
    try {
      conclude<then>(handles, index, request, statuses, place);
    } catch (const Failure& failure) {
      code = failure.code;
      note(index, failure);
    }
    if (statuses) statuses.set_error(place, code);
  }

  void finish() {
    if (first_) throw std::move(*first_);
  }

 private:
  [[gnu::cold, gnu::noinline]] void note(int index, const Failure& failure) {
    if (first_) return;
    first_.emplace(MPI_ERR_IN_STATUS, fmt::format("request {}: {}", index, failure.message));
    first_->owner = failure.owner;
  }

  std::optional<Failure> first_;
};

template <class Requests>
[[gnu::noinline]] void await_among(const Request& request, Awaitable<Requests> all, int index) {
  const Waiting waiting = all.waiting(index);
  request.shard().progress.wait(request.done());
}

// Each is put away as soon as it is done, while the later ones are still on their way.
template <Then then, class Requests, class Statuses>
[[gnu::flatten]] void conclude_all(Awaitable<Requests> all, Statuses statuses) {
  Conclusions<then> conclusions;
  for (int index = 0; index < all.count; ++index) {
    Request* request = all.active(index);
    if (!request) {
      report_nothing(statuses, index);
      continue;
    }
    if (!request->is_done()) await_among(*request, all, index);
    conclusions.add(all.handles, index, *request, statuses, index);
  }
  conclusions.finish();
}

constexpr int none_done = -1;

// The first request that is done, none_done, or MPI_UNDEFINED if none is active.
template <class Requests>
int first_done(Awaitable<Requests> all) {
  int result = MPI_UNDEFINED;
  int index = 0;
  while (index < all.count && all.handles.is_null(index)) ++index;
  for (; index < all.count; ++index) {
    const Request* request = all.active(index);
    if (request && request->is_done()) return index;
    if (request) result = none_done;
  }
  return result;
}

template <class Requests>
int await_first(Awaitable<Requests> all) {
  int found = first_done(all);
  if (found != none_done) return found;
  const Waiting waiting = all.waiting();
  all.progress().wait_until([&] { return (found = first_done(all)) != none_done; },
                            [&] {
                              std::vector<Signal*> signals;
                              for (int index = 0; index < all.count; ++index)
                                if (const Request* request = all.active(index))
                                  signals.push_back(&request->done());
                              return signals;
                            });
  return found;
}

// Any would do by the standard, but programs with several receives posted, HPCC among them, take a
// peer's "finished" to mean that its earlier messages have been returned.
template <class Requests>
int earliest_done(Awaitable<Requests> all, int first) {
  // So that to drain an array in the order of completion does not search all of it each time.
  [[gnu::tls_model("initial-exec")]] static constinit thread_local struct {
    const void* array = nullptr;
    uint32_t order = 0;
  } last;
  const void* array = all.handles.list().first;
  const Request* earliest = all.active(first);
  const bool is_next = last.array == array && earliest->done().order() - last.order <= 1;
  for (int index = first + 1; !is_next && index < all.count; ++index) {
    const Request* request = all.active(index);
    if (!request || !request->is_done() || !request->was_done_before(*earliest)) continue;
    earliest = request;
    first = index;
  }
  last = {array, earliest->done().order()};
  return first;
}

template <Then then, class Requests, class Statuses>
[[gnu::noinline]] void conclude_one(Awaitable<Requests> all, int found, int& index,
                                    Statuses status) {
  if (found >= 0) found = earliest_done(all, found);
  index = found;
  if (found == MPI_UNDEFINED) report_nothing(status);
  if (found >= 0) conclude<then>(all.handles, found, *all.active(found), status);
}

template <Then then, class Requests, class Statuses>
void conclude_some(Awaitable<Requests> all, int first, int& outcount, int* indices,
                   Statuses statuses) {
  outcount = first == MPI_UNDEFINED ? MPI_UNDEFINED : 0;
  if (first < 0) return;
  if (!indices) raise(MPI_ERR_ARG, "array_of_indices is a null pointer");
  Conclusions<then> conclusions;
  for (int index = first; index < all.count; ++index) {
    Request* request = all.active(index);
    if (!request || !request->is_done()) continue;
    indices[outcount] = index;
    conclusions.add(all.handles, index, *request, statuses, outcount++);
  }
  conclusions.finish();
}

template <class Requests>
bool all_done(Awaitable<Requests> all) {
  for (int index = 0; index < all.count; ++index)
    if (const Request* request = all.active(index); request && !request->is_done()) return false;
  return true;
}

template <Then then, class Requests, class Statuses>
void test_one(Awaitable<Requests> one, int& flag, Statuses status) {
  Request* request = one.active(0);
  const Waiting waiting = one.waiting();
  if (request && !request->is_done()) request->shard().progress.advance_politely();
  flag = !request || request->is_done();
  if (!request) return report_nothing(status);
  if (flag) conclude<then>(one.handles, 0, *request, status);
}

template <Then then, class Requests, class Statuses>
void test_all(Awaitable<Requests> all, int& flag, Statuses statuses) {
  const Waiting waiting = all.waiting();
  flag = all_done(all);
  if (!flag) flag = all.progress().advance_politely() && all_done(all);
  if (flag) conclude_all<then>(all, statuses);
}

template <Then then, class Requests, class Statuses>
void test_any(Awaitable<Requests> all, int& index, int& flag, Statuses status) {
  int found = first_done(all);
  if (found == none_done) {
    const Waiting waiting = all.waiting();
    if (all.progress().advance_politely()) found = first_done(all);
  }
  flag = found != none_done;
  index = MPI_UNDEFINED;
  if (flag) conclude_one<then>(all, found, index, status);
}

// This and MPI_Waitsome look at the transports first, so that one busy peer cannot hide the others.
template <Then then, class Requests, class Statuses>
void test_some(Awaitable<Requests> all, int& outcount, int* indices, Statuses statuses) {
  const Waiting waiting = all.waiting();
  all.progress().advance_politely();
  conclude_some<then>(all, first_done(all), outcount, indices, statuses);
}

}  // namespace plumb::mpi::completion

namespace plumb::mpi::api {

using completion::Awaitable;
using completion::Then;

[[gnu::flatten]] void Wait(auto handle, auto status) {
  const Awaitable one = completion::only(handle);
  Request* request = one.active(0);
  if (!request) return completion::report_nothing(status);
  if (!request->is_done()) await_among(*request, one, 0);
  completion::conclude<Then::put_away>(handle, 0, *request, status);
}

void Waitall(int count, auto array, auto statuses) {
  conclude_all<Then::put_away>(Awaitable(array, count), statuses);
}

void Waitany(int count, auto array, int& index, auto status) {
  const Awaitable all(array, count);
  conclude_one<Then::put_away>(all, await_first(all), index, status);
}

void Waitsome(int count, auto array, int& outcount, int* indices, auto statuses) {
  const Awaitable all(array, count);
  all.progress().advance();
  conclude_some<Then::put_away>(all, await_first(all), outcount, indices, statuses);
}

[[gnu::flatten]] void Test(auto handle, int& flag, auto status) {
  test_one<Then::put_away>(completion::only(handle), flag, status);
}

void Testall(int count, auto array, int& flag, auto statuses) {
  test_all<Then::put_away>(Awaitable(array, count), flag, statuses);
}

[[gnu::flatten]] void Testany(int count, auto array, int& index, int& flag, auto status) {
  test_any<Then::put_away>(Awaitable(array, count), index, flag, status);
}

void Testsome(int count, auto array, int& outcount, int* indices, auto statuses) {
  test_some<Then::put_away>(Awaitable(array, count), outcount, indices, statuses);
}

void Request_get_status(auto handle, int& flag, auto status) {
  test_one<Then::keep>(Awaitable(handle, 1), flag, status);
}

void Request_get_status_all(int count, auto array, int& flag, auto statuses) {
  test_all<Then::keep>(Awaitable(array, count), flag, statuses);
}

void Request_get_status_any(int count, auto array, int& index, int& flag, auto status) {
  test_any<Then::keep>(Awaitable(array, count), index, flag, status);
}

void Request_get_status_some(int count, auto array, int& outcount, int* indices, auto statuses) {
  test_some<Then::keep>(Awaitable(array, count), outcount, indices, statuses);
}

void Startall(int count, auto array) {
  const Awaitable all(array, count);
  for (int index = 0; index < count; ++index) {
    RequestHandle handle = all.handles[index];
    Start(handle);
  }
}

}  // namespace plumb::mpi::api
