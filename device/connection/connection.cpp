#include "device/connection/connection.hpp"

#include "device/core/error.hpp"

namespace plumb {

Transport& Connections::add(std::unique_ptr<Transport> transport) {
  transports_.push_back(std::move(transport));
  return *transports_.back();
}

Connection& Connections::find_or_open(ProcessId process) {
  if (Connection* found = find(process)) return *found;
  if (2 * (count_ + 1) > slots_.size()) {
    std::vector<std::unique_ptr<Connection>> old(2 * slots_.size());
    old.swap(slots_);
    --shift_;
    for (std::unique_ptr<Connection>& connection : old)
      if (connection) slots_[slot_of(connection->process)].swap(connection);
  }
  Transport* transport = transport_for(process);
  if (!transport)
    fail(Fault::unreachable, "no transport reaches process {}", static_cast<int>(process));
  std::unique_ptr<Connection>& slot = slots_[slot_of(process)];
  slot =
      std::make_unique<Connection>(ledger_, process, transport->connect(process), credit_window_);
  ++count_;
  return *slot;
}

Transport* Connections::transport_for(ProcessId process) const {
  for (const std::unique_ptr<Transport>& transport : transports_)
    if (transport->reaches(process)) return transport.get();
  return nullptr;
}

std::vector<ProcessId> Connections::peers() const {
  std::vector<ProcessId> result;
  for_each([&](const Connection& connection) { result.push_back(connection.process); });
  return result;
}

void Connections::close(ProcessId process) {
  size_t slot = slot_of(process);
  if (!slots_[slot]) return;
  slots_[slot].reset();
  --count_;
  // Those that probed past the gap must be placed again.
  while (slots_[slot = (slot + 1) & (slots_.size() - 1)]) {
    std::unique_ptr<Connection> moved = std::move(slots_[slot]);
    slots_[slot_of(moved->process)].swap(moved);
  }
}

void Connections::clear() {
  for (std::unique_ptr<Connection>& connection : slots_) connection.reset();
  count_ = 0;
  transports_.clear();
}

}  // namespace plumb
