#include "device/message/outbox.hpp"

#include "device/message/protocol.hpp"

namespace plumb {
namespace {

class QueuedPacket final : public Outgoing {
 public:
  QueuedPacket(const Header& header, const Buffer& payload) : header_(header) {
    payload.pack(0, {payload_, header.length});
  }
  bool push(Connection& connection) override {
    if (!connection.link->try_send(header_, {payload_, header_.length})) return false;
    delete this;
    return true;
  }
  void drop() override { delete this; }

 private:
  Header header_;
  std::byte payload_[sizeof(protocol::Ask)];
};

}  // namespace

void Outbox::send(Connection& connection, Outgoing& outgoing) {
  if (connection.backlog.empty() && outgoing.push(connection)) return;
  connection.backlog.push_back(outgoing);
  if (!connection.linked()) backlogged_.push_back(connection);
}

void Outbox::send(Connection& connection, Header header, const Buffer& payload) {
  if (connection.backlog.empty() && connection.link->try_send(header, payload)) return;
  send(connection, *new QueuedPacket(header, payload));
}

void Outbox::return_credit(Connection& connection) {
  send(connection, protocol::header_for(protocol::credit, connection.credit.settle()));
}

bool Outbox::push_backlogs() {
  bool moved = false;
  for (Connection* next = backlogged_.first(); next;) {
    Connection& connection = *std::exchange(next, backlogged_.after(*next));
    while (!connection.backlog.empty() && connection.backlog.first()->push(connection))
      moved = true;
    if (connection.backlog.empty()) connection.unlink();
  }
  return moved;
}

}  // namespace plumb
