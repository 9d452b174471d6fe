#pragma once

#include "device/connection/connection.hpp"
#include "device/message/matcher.hpp"

namespace plumb {

// The memory that an eager message takes if it has to be parked: its pooled block, and its share of
// the heap's and the index's overheads.
inline int64_t credit_for(size_t bytes) {
  if (sizeof(Message) + bytes <= 128) return 128 + 48;
  return (int64_t{2} << (63 - __builtin_clzl(sizeof(Message) - 1 + bytes))) + 48;
}

// Sends on connections in order, and keeps what found its link full until there is room.
class Outbox {
 public:
  void send(Connection& connection, Outgoing& outgoing);
  // A small packet of the protocol's own.
  [[gnu::noinline]] void send(Connection& connection, Header header, const Buffer& payload = {});
  // A message with so much payload has been received, so its sender has earned its credit back.
  void repay(Connection& connection, size_t bytes) {
    if (connection.credit.owe(credit_for(bytes))) [[unlikely]]
      return_credit(connection);
  }

  bool has_backlog() const { return !backlogged_.empty(); }
  template <class Visit>
  void for_each_backlogged(Visit visit) const {
    for (Connection* next = backlogged_.first(); next; next = backlogged_.after(*next))
      visit(*next);
  }
  // True if something left a backlog.
  bool push_backlogs();

 private:
  [[gnu::noinline]] void return_credit(Connection& connection);

  List<Connection, Connection> backlogged_;
};

}  // namespace plumb
