#include "src/mpi/window/checked.hpp"

#include <map>

#include "src/mpi/comm/party.hpp"
#include "src/mpi/runtime/chapter.hpp"
#include "src/mpi/window/api.hpp"
#include "src/mpi/window/endpoint.hpp"

namespace plumb::mpi::check {
namespace {

class HoldingRequest final : public TaskRequest {
 public:
  HoldingRequest(Object* owner, Ref<BufferHold> hold)
      : TaskRequest(owner), hold_(std::move(hold)) {}
  void report(Status* into) override {
    if (hold_) hold_->conclude();
    TaskRequest::report(into);
  }

 private:
  Ref<BufferHold> hold_;
};

// Each thread's, from its access until its request is made.
struct HoldsInPassing final : public ChapterOf<HoldsInPassing> {
  std::map<pthread_t, Ref<BufferHold>> by_thread;
};

Party party_of_window(const Window& window) {
  Party party = party_of(window.endpoint().comm());
  party.owner = static_cast<const Object*>(&window);
  return party;
}

WindowAccess::Kind kind_of(Action::Verb verb) {
  if (verb == Action::put) return WindowAccess::put;
  if (verb == Action::get) return WindowAccess::get;
  return verb == Action::compare_and_swap ? WindowAccess::compare_and_swap
                                          : WindowAccess::accumulate;
}

}  // namespace

void access(Window& window, const Access& access, const Buffer& comparand) {
  const bool has_request = std::string_view(ApplicationCall::current()->name).starts_with("MPI_R");
  Ref<BufferHold> hold = active_checks->accessing(
      {party_of_window(window), access.target, kind_of(access.action.verb), access.action.op,
       access.place.in(nullptr), access.operand, comparand, access.result, has_request});
  if (hold) HoldsInPassing::get().by_thread[pthread_self()] = std::move(hold);
}

Ref<TaskRequest> request_for_access(Window& window) {
  auto passing = HoldsInPassing::get().by_thread.extract(pthread_self());
  return make_ref<HoldingRequest>(&window, passing ? std::move(passing.mapped()) : nullptr);
}

WindowSync begin_sync(Window& window, const Sync& sync) {
  WindowSync told{party_of_window(window),
                  sync.kind,
                  sync.target,
                  sync.group ? *sync.group : std::vector<int>(),
                  (sync.assertion & MPI_MODE_NOPRECEDE) != 0,
                  (sync.assertion & MPI_MODE_NOPUT) != 0};
  active_checks->synchronizing(told);
  return told;
}

}  // namespace plumb::mpi::check

std::unique_ptr<plumb::mpi::Chapter> plumb::mpi::open_holds_in_passing() {
  return std::make_unique<check::HoldsInPassing>();
}
