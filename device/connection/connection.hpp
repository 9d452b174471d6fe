#pragma once

#include <memory>
#include <vector>

#include "device/connection/credit.hpp"
#include "device/core/ledger.hpp"
#include "device/core/list.hpp"
#include "device/transport/transport.hpp"

// This folder says which process each rank of a geometry is, and keeps what a device knows of each
// peer that it has talked to.
namespace plumb {

class Connection;

// Packets that wait their turn on a connection.
class Outgoing : public ListNode<Outgoing> {
 public:
  // Sends what fits. When all has gone it unlinks itself and returns true, and may be destroyed.
  virtual bool push(Connection& connection) = 0;
  // The connection is closing, and has unlinked it.
  virtual void drop() = 0;

 protected:
  ~Outgoing() = default;
};

// What a device keeps for a peer that it has talked to.
class Connection : public ListNode<Connection> {
 public:
  Connection(Ledger& ledger, ProcessId peer, std::unique_ptr<Link> opened, int64_t credit_window)
      : process(peer),
        link(std::move(opened)),
        lane(link->lane()),
        credit(credit_window),
        entry_(ledger) {}
  ~Connection() {
    while (Outgoing* outgoing = backlog.pop_front()) outgoing->drop();
  }

  const ProcessId process;
  const std::unique_ptr<Link> link;
  Lane* const lane;
  List<Outgoing, Outgoing> backlog;
  Credit credit;
  // Something other than a collective has sent on it, so a message may be on its way unawaited.
  bool needs_flush = false;
  // The peer has invited so many more messages, of up to so many bytes, to be pushed.
  int pushes_invited = 0;
  size_t push_bytes_invited = 0;
  // The receive that takes the sequels of the message that the peer last pushed.
  uint64_t pushed_ticket = 0;

 private:
  LedgerEntry<Resource::connection> entry_;
};

// A device's transports and connections. A connection appears on first use, so this grows with the
// peers that a rank talks to, and not with the job.
class Connections {
 public:
  Connections(Ledger& ledger, int64_t credit_window)
      : ledger_(ledger), credit_window_(credit_window), slots_(8) {}

  // The first transport added that reaches a process serves it.
  Transport& add(std::unique_ptr<Transport> transport);
  const std::vector<std::unique_ptr<Transport>>& transports() const { return transports_; }

  // Null if none reaches it.
  Transport* transport_for(ProcessId process) const;

  Connection& operator[](ProcessId process) {
    Connection* first = slots_[first_slot_for(process)].get();
    return first && first->process == process ? *first : find_or_open(process);
  }
  Connection* find(ProcessId process) const { return slots_[slot_of(process)].get(); }
  std::vector<ProcessId> peers() const;
  template <class Visit>
  void for_each(Visit visit) const {
    for (const std::unique_ptr<Connection>& connection : slots_)
      if (connection) visit(*connection);
  }
  // See Messenger::disconnect.
  void close(ProcessId process);
  // Closes every connection and transport.
  void clear();

 private:
  size_t first_slot_for(ProcessId process) const {
    return static_cast<uint32_t>(process) * 0x9e3779b9U >> shift_;
  }
  size_t slot_of(ProcessId process) const {
    size_t slot = first_slot_for(process);
    while (slots_[slot] && slots_[slot]->process != process)
      slot = (slot + 1) & (slots_.size() - 1);
    return slot;
  }
  Connection& find_or_open(ProcessId process);

  Ledger& ledger_;
  int64_t credit_window_;
  std::vector<std::unique_ptr<Transport>> transports_;
  std::vector<std::unique_ptr<Connection>> slots_;  // open addressing, at most half full
  int shift_ = 32 - 3;
  size_t count_ = 0;
};

}  // namespace plumb
