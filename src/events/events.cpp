#include "src/events/events.hpp"

#include "src/events/application_call.hpp"
#include "src/events/waiting.hpp"

namespace plumb {

constinit thread_local ApplicationCall* innermost_call = nullptr;
constinit std::atomic<CallListener*> call_listener = nullptr;
constinit thread_local DescribedWait* innermost_wait = nullptr;

void Awaited::add_transfer(const ConnectionTable& peers, bool is_send, int rank, int tag) {
  ++(is_send ? sends : receives);
  from_any_rank |= rank == any_source;
  with_any_tag |= tag == any_tag;
  if (tag != any_tag) tags.push_back(tag);
  if (rank != any_source && directory.in_own_job(peers[rank]))
    (is_send ? destinations : sources).push_back(static_cast<int>(peers[rank]));
}

}  // namespace plumb
