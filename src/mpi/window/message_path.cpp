#include "src/mpi/window/message_path.hpp"

#include <algorithm>

#include "device/data/layout_codec.hpp"

namespace plumb::mpi {
namespace {

// Past this many, a new access waits for older ones, which bounds an epoch's memory.
constexpr size_t most_accesses_in_flight = 1024;
constexpr int64_t reader_delay_nanoseconds = 1'000'000;

}  // namespace

MessagePath::MessagePath(Comm& comm, const Exposure& exposure)
    : channel_(comm.geometry()), server_(channel_, exposure) {
  if (channel_.size() > 1) channel_.progress().leave_work();
}

wire::Header MessagePath::header_for(wire::Command command) {
  wire::Header header;
  header.command = command;
  header.reply_tag = ControlChannel::first_free_tag + 2 * static_cast<int>(requests_++ % (1 << 29));
  return header;
}

Ref<Activity> MessagePath::start(const Access& access) {
  if (access.target == channel_.rank()) {
    server_.serve_own(access);
    return nullptr;
  }
  lock_on_first_use(access.target);
  channel_.progress().wait_until([&] { return activities_.size() < most_accesses_in_flight; });
  if (!access.action.fetches()) unconfirmed_.insert(access.target);
  Ref<Activity> activity = activities_.launch(access.target, carry(access));
  if (activity) channel_.progress().leave_work(access.place.bytes);
  return activity;
}

// The request is sent before the first wait, so requests leave in the order of their calls.
Task MessagePath::carry(Access access) {
  const Ref<const Layout> operand_layout(access.operand_layout);
  const Ref<const Layout> result_layout(access.result_layout);
  const int target = access.target;
  std::vector<std::byte> description;
  if (access.place.layout) encode_layout(*access.place.layout, description);

  wire::Header header = header_for(wire::Command::access);
  header.action = access.action;
  header.offset = access.place.offset;
  header.bytes = access.place.bytes;
  header.description_bytes = description.size();
  const Scratch message(pool(), sizeof header + (header.holds_body() ? header.body_bytes() : 0));
  std::memcpy(message.data(), &header, sizeof header);
  if (header.holds_body()) {
    std::byte* rest =
        std::copy(description.begin(), description.end(), &message.data()[sizeof header]);
    access.operand.pack(0, {rest, access.operand.bytes()});
  }
  Send request;
  channel_.start(request, target, ControlChannel::request_tag, {message.data(), message.size()});

  if (!header.holds_body() && !description.empty())
    co_await channel_.send(target, header.payload_tag(),
                           Buffer(description.data(), description.size()));
  bool refused = false;
  for (size_t done = 0; done < header.bytes; done += header.piece()) {
    const size_t bytes = std::min(header.piece(), header.bytes - done);
    if (!header.holds_body() && access.operand.bytes() != 0)
      co_await channel_.send(target, header.payload_tag(), access.operand_piece(done, bytes));
    if (!access.action.fetches()) continue;
    Receive reply;
    channel_.start(reply, target, header.reply_tag, access.result_piece(done, bytes));
    co_await reply.done;
    check_transfer(reply);
    refused = reply.arrival().bytes == 0;
  }
  co_await request.done;
  if (refused) reject_unattached(target, header.offset);
}

Task MessagePath::ask(int target, wire::Header header, wire::Reply& reply) {
  co_await channel_.send(target, ControlChannel::request_tag, Buffer::of(header));
  co_await channel_.receive(target, header.reply_tag, Buffer::of(reply));
}

Task MessagePath::confirm(int target, wire::Command command) {
  wire::Reply reply;
  co_await ask(target, header_for(command), reply);
  if (reply.verdict == wire::Reply::unattached) reject_unattached(target, reply.offset);
  if (reply.verdict == wire::Reply::unreadable)
    raise(MPI_ERR_BUFFER, "the data for byte {} of rank {}'s window could not be copied",
          reply.offset, target);
}

void MessagePath::flush(int target) {
  if (target == every_target) {
    for (const int rank : std::exchange(unconfirmed_, {}))
      activities_.launch(rank, confirm(rank, wire::Command::flush));
  } else if (unconfirmed_.erase(target) != 0) {
    activities_.launch(target, confirm(target, wire::Command::flush));
  }
  flush_local(target);
}

void MessagePath::flush_local(int target) {
  keep_moving();
  activities_.finish(target);
}

void MessagePath::lock(int target, LockKind kind) {
  for (const wire::Command command : {wire::Command::lock, wire::Command::lock_insistently}) {
    wire::Header header = header_for(command);
    header.lock = kind;
    wire::Reply reply;
    channel_.progress().run(ask(target, header, reply));
    if (reply.verdict == wire::Reply::done) return;
    give_way(reader_delay_nanoseconds);
  }
}

void MessagePath::unlock(int target, LockKind /*kind*/) {
  // A get may be reading the target's memory until its data is here.
  activities_.finish(target);
  unconfirmed_.erase(target);
  activities_.launch(target, confirm(target, wire::Command::unlock));
  activities_.finish(target);
}

void MessagePath::lock_all() {
  locking_all_ = true;
  // The caller's own loads and stores need the lock from now.
  lock_on_first_use(channel_.rank());
}

void MessagePath::lock_on_first_use(int target) {
  if (!locking_all_) return;
  const auto [entry, first] = used_.try_emplace(target, false);
  bool& granted = entry->second;
  if (!first) return channel_.progress().wait_until([&] { return granted; });
  lock(target, LockKind::shared);
  granted = true;
  channel_.progress().wake_threads();
}

void MessagePath::unlock_all() {
  activities_.finish(every_target);
  locking_all_ = false;
  unconfirmed_.clear();
  for (const auto& entry : std::exchange(used_, {}))
    activities_.launch(entry.first, confirm(entry.first, wire::Command::unlock));
  activities_.finish(every_target);
}

}  // namespace plumb::mpi
