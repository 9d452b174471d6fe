#include "src/mpi/request/request.hpp"

#include "src/mpi/runtime/extension.hpp"

namespace plumb::mpi {

// Requests that were freed while active. Finished ones are swept out whenever their number has
// doubled, which costs constant time for each.
class DetachedRequests final : Extension {
 public:
  void add(Request& request) {
    if (count_ >= next_sweep_) sweep();
    requests_.push_back(*Ref<Request>(request).disown());
    ++count_;
  }

 private:
  static constexpr size_t least_sweep = 16;

  Ref<Request> take(Request& request) {
    request.unlink();
    --count_;
    return Ref<Request>::adopt(&request);
  }

  void sweep() {
    for (Request* next = requests_.first(); next;) {
      Request& request = *std::exchange(next, requests_.after(*next));
      if (request.is_done()) take(request);
    }
    next_sweep_ = std::max(least_sweep, 2 * count_);
  }

  // Nothing waits for them: progress goes on through finalize's barrier, which a peer joins only
  // when it has received all that it will. A send that nobody receives so cannot hang the job.
  void stop() override {
    while (Request* request = requests_.first()) take(*request)->abandon();
  }

  List<Request, Request> requests_;
  size_t count_ = 0;
  size_t next_sweep_ = least_sweep;
};

namespace {
DetachedRequests detached_requests;
}  // namespace

void Request::start() {
  restart();
  active_ = true;
}

void Request::detach() {
  if (active_ && !is_done() && !linked()) detached_requests.add(*this);
}

}  // namespace plumb::mpi
