#include "src/mpi/file/shared_pointer.hpp"

#include "device/collective/collectives.hpp"
#include "device/collective/share_memory.hpp"
#include "device/core/error.hpp"
#include "device/data/kernels.hpp"
#include "src/mpi/runtime/runtime.hpp"

namespace plumb::mpi {
namespace {

constexpr int pointer_request_tag = 0;
constexpr int pointer_reply_tag = 1;

}  // namespace

SharedPointer::SharedPointer(View& view, int64_t value, bool may_map) : view_(view) {
  const bool is_owner = view.rank() == 0;
  Operation operation(view, Operation::blocking);
  try {
    mapping_ = share_memory(Team(operation), "plumb-file-pointer",
                            may_map && view.size() > 1 ? sizeof *counter_ : 0);
  } catch (const Error&) {
    // Messages work where shared memory does not.
  }
  counter_ = reinterpret_cast<int64_t*>(mapping_.data());
  if (is_owner && !counter_) counter_ = &unshared_;
  if (is_owner) store(value);

  int32_t askers = counter_ ? 0 : 1;
  run_blocking(all_reduce(Team(operation), &askers, &askers, 1,
                          *builtin_reduction(Operator::sum, Element::int32)));
  if (is_owner && askers != 0) {
    server_ = serve();
    server_.start();
    view.services().progress.leave_work();
  }
}

int64_t SharedPointer::fetch_add(int64_t amount) {
  if (counter_) return __atomic_fetch_add(counter_, amount, __ATOMIC_SEQ_CST);
  int64_t before = 0;
  run_blocking(ask_server(amount, before));
  return before;
}

void SharedPointer::store(int64_t value) { __atomic_store_n(counter_, value, __ATOMIC_SEQ_CST); }

Envelope SharedPointer::envelope(int source, int tag) const {
  return {view_.context().on(Channel::control), source, tag};
}

// Replies go out in the order of the requests, so each of a rank's threads gets its own.
Task SharedPointer::serve() {
  Messenger& messenger = view_.services().messenger;
  for (;;) {
    int64_t value = 0;
    Receive request;
    messenger.start(request, envelope(any_source, pointer_request_tag), Buffer::of(value));
    co_await request.done;
    value = fetch_add(value);
    Send reply;
    messenger.start(reply, view_.members()[request.arrival().source],
                    envelope(0, pointer_reply_tag), Buffer::of(value));
    co_await reply.done;
  }
}

Task SharedPointer::ask_server(int64_t amount, int64_t& before) {
  Messenger& messenger = view_.services().messenger;
  Receive reply;
  Send request;
  messenger.start(reply, envelope(0, pointer_reply_tag), Buffer::of(before));
  messenger.start(request, view_.members()[0], envelope(view_.rank(), pointer_request_tag),
                  Buffer::of(amount));
  co_await request.done;
  co_await reply.done;
}

}  // namespace plumb::mpi
