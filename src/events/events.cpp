#include "src/events/events.hpp"

#include "src/events/application_call.hpp"
#include "src/events/waiting.hpp"

namespace plumb {

constinit thread_local ApplicationCall* innermost_call = nullptr;
constinit std::atomic<Events*> call_listener = nullptr;
constinit thread_local DescribedWait* innermost_wait = nullptr;
static constinit std::atomic<bool> profiling_is_wanted = true;

void ApplicationCall::begin() {
  link_ = reinterpret_cast<uintptr_t>(innermost_call) | not_plain;
  innermost_call = this;
  if (Events* listener = call_listener.load(std::memory_order_acquire)) listener->entering(*this);
}

void ApplicationCall::end(uintptr_t link) noexcept {
  if (Events* listener = call_listener.load(std::memory_order_acquire))
    listener->leaving(*innermost_call);
  innermost_call = reinterpret_cast<ApplicationCall*>(link & ~not_plain);
}

void set_profiling(bool is_on) {
  profiling_is_wanted = is_on;
  if (Events* listener = call_listener.load(std::memory_order_acquire))
    listener->profiling_switched();
}

bool is_profiling_wanted() { return profiling_is_wanted; }

void Awaited::add_transfer(const ConnectionTable& peers, bool is_send, int rank, int tag) {
  ++(is_send ? sends : receives);
  from_any_rank |= rank == any_source;
  with_any_tag |= tag == any_tag;
  if (tag != any_tag) tags.push_back(tag);
  if (rank != any_source && directory.in_own_job(peers[rank]))
    (is_send ? destinations : sources).push_back(static_cast<int>(peers[rank]));
}

}  // namespace plumb
