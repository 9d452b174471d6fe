#include "src/mpi/request/request.hpp"

#include "src/mpi/request/api.hpp"
#include "src/mpi/runtime/chapter.hpp"

namespace plumb::mpi {

// Requests that were freed while active. Finished ones are swept out whenever their number has
// doubled, which costs constant time for each.
class DetachedRequests final : public ChapterOf<DetachedRequests> {
 public:
  // Nothing waits for them: progress goes on through finalize's barrier, which a peer joins only
  // when it has received all that it will. A send that nobody receives so cannot hang the job.
  ~DetachedRequests() override {
    while (Request* request = requests_.first()) take(*request)->abandon();
  }
  void add(Request& request) {
    if (count_ >= next_sweep_) sweep();
    requests_.push_back(*Ref<Request>(request).disown());
    ++count_;
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (Request* request = requests_.first(); request; request = requests_.after(*request))
      visit(*request);
  }

  void sweep() {
    for (Request* next = requests_.first(); next;) {
      Request& request = *std::exchange(next, requests_.after(*next));
      if (request.is_done()) take(request);
    }
    next_sweep_ = std::max(least_sweep, 2 * count_);
  }

 private:
  static constexpr size_t least_sweep = 16;

  Ref<Request> take(Request& request) {
    request.unlink();
    --count_;
    return Ref<Request>::adopt(&request);
  }

  List<Request, Request> requests_;
  size_t count_ = 0;
  size_t next_sweep_ = least_sweep;
};

std::unique_ptr<Chapter> open_detached_requests() { return std::make_unique<DetachedRequests>(); }

void wait_for_requests_on(const Object& owner) {
  std::vector<Ref<Request>> pending;
  const auto note = [&](Request& request) {
    if (request.owner() == &owner) pending.emplace_back(request);
  };
  DetachedRequests::get().for_each(note);
  if (library().handles.held(Kind::request) != 0)
    library().handles.for_each_held([&](const Slot& slot) {
      if (slot.object->kind() == Kind::request) note(static_cast<Request&>(*slot.object));
    });
  for (const Ref<Request>& request : pending)
    device().progress().wait_until([&] { return !request->is_active() || request->is_done(); });
  DetachedRequests::get().sweep();
}

void Request::start() {
  restart();
  active_ = true;
  leave();
}

void Request::detach() {
  if (active_ && !is_done() && !linked()) DetachedRequests::get().add(*this);
}

}  // namespace plumb::mpi
