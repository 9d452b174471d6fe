#include "src/instance/instance.hpp"

#include <algorithm>

#include "device/collective/collectives.hpp"
#include "src/instance/process_lock.hpp"

namespace plumb {

void Instance::start(bool expects_threads) {
  if (expects_threads) device.expect_threads();
  device.open_transports();
  device.progress().run(device.join());
  audit.emplace(device, clients_, &device.lock() == &process_lock);
  // The audit's parts have no locks of their own, and read the main shard's queues.
  const bool is_watched =
      audit->for_holdings() || audit->for_collectives() || device.progress().is_observed();
  device.go_into_service(!is_watched);
}

void Instance::attach(Client& client, bool holds_open) {
  if (std::ranges::count(clients_, &client) == 0) clients_.push_back(&client);
  if (holds_open && std::ranges::count(holders_, &client) == 0) holders_.push_back(&client);
}

void Instance::detach(Client& client) {
  let_go(client);
  std::erase(clients_, &client);
}

bool Instance::let_go(Client& client) {
  std::erase(holders_, &client);
  return holders_.empty();
}

void Instance::report() {
  if (std::exchange(has_reported_, true)) return device.progress().run(device.quiesce());
  for (Client* client : Clients(clients_)) client->give_way();
  audit->note_held();
  for (Client* client : Clients(clients_)) client->finish_work();
  device.progress().run(device.quiesce());
  audit->report();
  if (!audit->prints_reports()) return;
  // So that no rank ends the job before the report is out.
  Operation operation(device.job_view(), Operation::nonblocking);
  device.progress().run(barrier(Team(operation)));
}

// A client may have borrowed from an earlier one.
void Instance::reclaim() {
  device.helper().stop_working();
  for (size_t index = clients_.size(); index-- > 0;) clients_[index]->reclaim();
  audit.reset();
}

void Instance::forget() {
  holders_.clear();
  for (Client* client : std::exchange(clients_, {})) client->forget();
}

void Instance::stop() {
  report();
  device.end_direct_copies();
  reclaim();
  device.progress().run(device.stop());
  device.close();
  forget();
}

void Instance::abandon() {
  reclaim();
  device.discard();
  forget();
}

}  // namespace plumb
