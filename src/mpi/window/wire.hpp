#pragma once

// What an origin says to a target's server. Requests from one origin are served in the order sent.
//
//   access   A layout's description and the operand lie behind the header if both fit. Otherwise
//            they follow on the payload tag: the description, then each piece of the operand.
//            One that fetches gets a reply for each piece, which is empty if it is refused.
//   lock     The reply comes once it is granted, or at once to ask the origin to give way.
//   flush    The reply tells of a refused access that fetched nothing.
//   unlock   A flush that also releases the lock.

#include "src/mpi/window/path.hpp"

namespace plumb::mpi::wire {

// The size of the one buffer that a server keeps.
inline constexpr size_t request_bytes = 2048;

enum class Command : uint8_t { access, lock, lock_insistently, flush, unlock };

struct Header {
  Command command = Command::access;
  LockKind lock = LockKind::shared;
  Action action;
  uint8_t unused[7] = {};
  int32_t reply_tag = 0;
  int64_t offset = 0;
  uint64_t bytes = 0;
  uint64_t description_bytes = 0;

  int payload_tag() const { return reply_tag + 1; }
  size_t body_bytes() const { return description_bytes + action.operand_bytes(bytes); }
  bool holds_body() const { return sizeof(Header) + body_bytes() <= request_bytes; }
  // Puts and gets go straight between the two memories, and so need not be cut up.
  size_t piece() const { return action.is_atomic() ? piece_bytes : bytes; }
};
static_assert(std::has_unique_object_representations_v<Header>);

struct Reply {
  enum Verdict : int64_t { done, give_way, unattached, unreadable };
  Verdict verdict = done;
  // Of the access that was refused.
  int64_t offset = 0;
};

}  // namespace plumb::mpi::wire
