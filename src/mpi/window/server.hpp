#pragma once

#include <array>
#include <list>
#include <map>

#include "src/mpi/window/control_channel.hpp"
#include "src/mpi/window/exposure.hpp"
#include "src/mpi/window/regions.hpp"
#include "src/mpi/window/wire.hpp"

namespace plumb::mpi {

// The target's side of the message path: coroutines that the progress engine runs. Each origin's
// requests are served one at a time, which keeps its accumulates in order, and an origin that is
// slow with its data holds up no other. A piece is combined with no wait, and so atomically.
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

  // A header, and the body that came with it.
  struct Request {
    wire::Header header;
    Scratch body;
  };

  Task receive_requests();
  Task serve_origin(int origin);
  Task serve_access(int origin, const Request& request);
  Task serve_copy(int origin, const Request& request, Place place);
  Task serve_pieces(int origin, const Request& request, Place place);
  Task refuse(int origin, wire::Header header);
  Task send_window(int origin, int tag, Buffer data, const Layout* layout);
  Task send_reply(int origin, int tag, wire::Reply reply);

  void serve_lock(int origin, const wire::Header& header);
  void serve_flush(int origin, const wire::Header& header);
  void grant_locks();
  bool holds(const Place& place) const;

  ControlChannel channel_;
  Exposure exposure_;
  Regions regions_;
  // By origin, until its next flush.
  std::map<int, wire::Reply> refusals_;
  // Holders of the shared lock, or -1 while it is held exclusively.
  int holders_ = 0;
  std::vector<Claim> claims_;
  std::array<std::byte, wire::request_bytes> arriving_;
  // By origin. The first is being served.
  std::map<int, std::list<Request>> requests_;
  Activities serving_;
  Activities replies_;
  Task task_;
};

}  // namespace plumb::mpi
