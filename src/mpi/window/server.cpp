#include "src/mpi/window/server.hpp"

#include <algorithm>

#include "device/data/layout_codec.hpp"
#include "src/mpi/runtime/runtime.hpp"

namespace plumb::mpi {

namespace {

// There is no call to return an error from, and the origins would wait for ever.
void give_up_serving(const std::exception& error) {
  constexpr int status = 17;
  abort_job(status, fmt::format("a window cannot be served: {}", error.what()));
}

}  // namespace

Server::Server(ControlChannel channel, const Exposure& exposure)
    : channel_(channel), exposure_(exposure), task_(receive_requests()) {
  task_.start();
}

void Server::finish() {
  channel_.progress().wait_until([&] { return serving_.size() == 0 && replies_.size() == 0; });
}

Task Server::receive_requests() {
  try {
    Receive receive;
    for (;;) {
      channel_.start(receive, any_source, ControlChannel::request_tag,
                     Buffer(arriving_.data(), arriving_.size()));
      co_await receive.done;
      check_transfer(receive);
      const int origin = receive.arrival().source;
      Request request{{}, Scratch(pool(), receive.arrival().bytes - sizeof(wire::Header))};
      std::memcpy(&request.header, arriving_.data(), sizeof request.header);
      std::memcpy(request.body.data(), &arriving_[sizeof request.header], request.body.size());
      std::list<Request>& waiting = requests_[origin];
      waiting.push_back(std::move(request));
      if (waiting.size() == 1) serving_.launch(origin, serve_origin(origin));
    }
  } catch (const std::exception& error) {
    give_up_serving(error);
  }
}

Task Server::serve_origin(int origin) {
  try {
    for (std::list<Request>& waiting = requests_[origin]; !waiting.empty(); waiting.pop_front()) {
      const Request& request = waiting.front();
      switch (request.header.command) {
        case wire::Command::access: co_await serve_access(origin, request); break;
        case wire::Command::lock:
        case wire::Command::lock_insistently: serve_lock(origin, request.header); break;
        case wire::Command::flush:
        case wire::Command::unlock: serve_flush(origin, request.header); break;
      }
    }
    requests_.erase(origin);
  } catch (const std::exception& error) {
    give_up_serving(error);
  }
}

bool Server::holds(const Place& place) const {
  if (exposure_.is_dynamic()) return regions_.cover(place);
  const Place::Span span = place.span();
  return span.low >= 0 && span.high <= exposure_.bytes;
}

void Server::serve_own(const Access& access) {
  if (!holds(access.place)) reject_unattached(access.target, access.place.offset);
  perform(access.action, access.place.in(exposure_.base), access.operand, access.result);
}

Task Server::serve_access(int origin, const Request& request) {
  const wire::Header& header = request.header;
  Ref<const Layout> layout;
  if (header.description_bytes != 0 && header.holds_body()) {
    layout = decode_layout({request.body.data(), header.description_bytes});
  } else if (header.description_bytes != 0) {
    const Scratch description(pool(), header.description_bytes);
    const Buffer into(description.data(), description.size());
    co_await channel_.receive(origin, header.payload_tag(), into);
    layout = decode_layout({description.data(), description.size()});
  }
  const Place place{header.offset, header.bytes, layout.get()};
  if (!holds(place)) {
    co_await refuse(origin, header);
  } else if (header.action.is_atomic()) {
    co_await serve_pieces(origin, request, place);
  } else {
    co_await serve_copy(origin, request, place);
  }
}

Task Server::serve_copy(int origin, const Request& request, Place place) {
  const wire::Header& header = request.header;
  const Buffer memory = place.in(exposure_.base);
  if (header.action.fetches()) {
    // The origin waits for the data before it ends its epoch, so later requests need not.
    replies_.launch(origin, send_window(origin, header.reply_tag, memory, place.layout));
  } else if (header.holds_body()) {
    memory.unpack(0, {request.body.data() + header.description_bytes, header.bytes});
  } else {
    Receive data;
    channel_.start(data, origin, header.payload_tag(), memory);
    co_await data.done;
    if (data.failed()) refusals_[origin] = {wire::Reply::unreadable, header.offset};
  }
}

Task Server::serve_pieces(int origin, const Request& request, Place place) {
  const wire::Header& header = request.header;
  const Action action = header.action;
  const Buffer memory = place.in(exposure_.base);
  const size_t most = std::min(header.piece(), header.bytes);
  const Scratch staged(pool(), header.holds_body() ? 0 : action.operand_bytes(most));
  const Scratch fetched(pool(), action.fetches() ? most : 0);
  const std::byte* given =
      header.holds_body() ? request.body.data() + header.description_bytes : staged.data();
  for (size_t done = 0; done < header.bytes; done += most) {
    const size_t bytes = std::min(most, header.bytes - done);
    const Buffer operand(given, action.operand_bytes(bytes));
    const Buffer result(fetched.data(), action.fetches() ? bytes : 0);
    if (!header.holds_body() && operand.bytes() != 0)
      co_await channel_.receive(origin, header.payload_tag(), operand);
    perform(action, memory.slice(done, bytes), operand, result);
    if (action.fetches()) co_await channel_.send(origin, header.reply_tag, result);
  }
}

// Goes through the same exchange as for a good access, with no data.
Task Server::refuse(int origin, wire::Header header) {
  const Action action = header.action;
  const Buffer nothing;
  if (!action.fetches()) refusals_[origin] = {wire::Reply::unattached, header.offset};
  for (size_t done = 0; done < header.bytes; done += header.piece()) {
    if (!header.holds_body() && action.operand_bytes(header.bytes) != 0)
      co_await channel_.receive(origin, header.payload_tag(), nothing);
    if (action.fetches()) co_await channel_.send(origin, header.reply_tag, nothing);
  }
}

Task Server::send_window(int origin, int tag, Buffer data, const Layout* layout) {
  const Ref<const Layout> kept(layout);
  co_await channel_.send(origin, tag, data);
}

Task Server::send_reply(int origin, int tag, wire::Reply reply) {
  co_await channel_.send(origin, tag, Buffer::of(reply));
}

// Readers that always overlap would starve a writer, so a new one is asked to come back later. It
// cannot be made to queue: a present holder may be waiting for it.
void Server::serve_lock(int origin, const wire::Header& header) {
  if (header.command == wire::Command::lock && header.lock == LockKind::shared && holders_ > 0 &&
      !claims_.empty()) {
    replies_.launch(origin, send_reply(origin, header.reply_tag, {wire::Reply::give_way}));
    return;
  }
  claims_.push_back({origin, header.reply_tag, header.lock});
  grant_locks();
}

void Server::serve_flush(int origin, const wire::Header& header) {
  wire::Reply reply;
  if (const auto refusal = refusals_.extract(origin)) reply = refusal.mapped();
  replies_.launch(origin, send_reply(origin, header.reply_tag, reply));
  if (header.command != wire::Command::unlock) return;
  holders_ = std::max(holders_ - 1, 0);
  grant_locks();
}

void Server::grant_locks() {
  for (auto claim = claims_.begin(); claim != claims_.end() && holders_ >= 0;) {
    if (claim->kind == LockKind::exclusive && holders_ != 0) {
      ++claim;
      continue;
    }
    holders_ = claim->kind == LockKind::exclusive ? -1 : holders_ + 1;
    replies_.launch(claim->origin, send_reply(claim->origin, claim->reply_tag, {}));
    claim = claims_.erase(claim);
  }
}

}  // namespace plumb::mpi
