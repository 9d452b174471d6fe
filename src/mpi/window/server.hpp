#pragma once

#include <array>
#include <map>

#include "src/mpi/window/control_channel.hpp"
#include "src/mpi/window/exposure.hpp"
#include "src/mpi/window/regions.hpp"
#include "src/mpi/window/wire.hpp"

namespace plumb::mpi {

// The target's side of the message path: a coroutine that the progress engine runs. It serves one
// request at a time, which makes accumulates atomic and keeps them in order.
class Server {
 public:
  Server(ControlChannel channel, const Exposure& exposure);

  Regions& regions() { return regions_; }
  // An access by this rank itself, which needs no message.
  void serve_own(const Access& access);
  // Waits until the last replies have gone.
  void finish();
  Pool& pool() const { return channel_.pool(); }

 private:
  struct Claim {
    int origin;
    int reply_tag;
    LockKind kind;
  };

  Task serve();
  Task serve_access(int origin, wire::Header header);
  Task serve_copy(int origin, wire::Header header, Place place);
  Task serve_pieces(int origin, wire::Header header, Place place);
  Task refuse(int origin, wire::Header header);
  Task send_window(int origin, int tag, Buffer data, const Layout* layout);
  Task send_reply(int origin, int tag, wire::Reply reply);

  void serve_lock(int origin, const wire::Header& header);
  void serve_flush(int origin, const wire::Header& header);
  void grant_locks();
  bool holds(const Place& place) const;
  const std::byte* body() const { return request_.data() + sizeof(wire::Header); }

  ControlChannel channel_;
  Exposure exposure_;
  Regions regions_;
  // By origin, until its next flush.
  std::map<int, wire::Reply> refusals_;
  // Holders of the shared lock, or -1 while it is held exclusively.
  int holders_ = 0;
  std::vector<Claim> claims_;
  bool busy_ = false;
  std::array<std::byte, wire::request_bytes> request_;
  Activities replies_;
  Task task_;
};

}  // namespace plumb::mpi
