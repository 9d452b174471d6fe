#include "src/api/holder.hpp"

#include "device/bootstrap/first_cause.hpp"
#include "src/api/held_geometry.hpp"
#include "src/api/pending.hpp"
#include "src/instance/process.hpp"

namespace plumb::api {

Holder::~Holder() {
  if (!instance) return;
  const bool locks = !lock.is_held_here();
  if (locks) lock.lock();
  if (instance) instance->detach(*this);
  if (locks) lock.unlock();
}

void Holder::attach(Instance& to, bool holds_open) {
  to.attach(*this, holds_open);
  instance = &to;
  device = &to.device;
  holding_events = to.audit->for_holdings();
  collective_events = to.audit->for_collectives();
}

// No other simulated rank moves until this one awaits, so its polling loop would never end.
bool Holder::poll() {
  constexpr int most_simulated_polls = 100'000;
  if (!is_simulated) [[likely]]
    return progress().advance_politely();
  if (++simulated_polls_ > most_simulated_polls)
    fail(Fault::invalid_argument, "a simulated rank cannot poll in a loop; await the request");
  return progress().advance();
}

void Holder::call_back(const std::function<void()>& callback) {
  simulated_polls_ = 0;
  calling_back_.push_back(pthread_self());
  try {
    std::optional<Unlocked> unlocked;
    if (!is_simulated || lock.is_held_here()) unlocked.emplace(lock);
    callback();
  } catch (...) {
    defer(callback_error("a callback"));
  }
  calling_back_.erase(std::ranges::find(calling_back_, pthread_self()));
}

void Holder::defer(const v1::Error& error) {
  if (has_device_object && !deferred_)
    deferred_ = error;
  else
    say(error.what());
}

void Holder::throw_deferred() {
  if (deferred_) throw v1::Error(*std::exchange(deferred_, std::nullopt));
}

void Holder::describe(Awaited& awaited) const {
  for (const Pending* request = requests.first(); request; request = requests.after(*request))
    if (request->is_pending()) request->describe(awaited);
}

void Holder::for_each_held(const std::function<void(const Held&)>& visit) {
  for (HeldGeometry* held = geometries.first(); held; held = geometries.after(*held))
    if (held->must_be_destroyed()) visit({held_geometry, held->sites, held->name});
  for (Pending* request = requests.first(); request; request = requests.after(*request))
    if (request->must_be_waited_for()) visit({held_request, request->sites, ""});
}

void Holder::for_each_party(const std::function<void(const Party&)>& visit) {
  for (HeldGeometry* held = geometries.first(); held; held = geometries.after(*held))
    visit(held->party());
}

void Holder::finish_work() {
  const std::shared_ptr<Holder> self = weak_from_this().lock();
  progress().run(end_requests(*this, Pending::Need::all_members, false));
}

void Holder::reclaim() {
  const std::shared_ptr<Holder> self = weak_from_this().lock();
  holding_events = collective_events = nullptr;
  for (Pending* request = requests.first(); request; request = requests.first()) request->abandon();
  while (HeldGeometry* held = geometries.first()) held->release();
}

void Holder::forget() {
  device = nullptr;
  instance = nullptr;
}

void Entry::wait_for_lock() {
  if (lock_.is_held_here())
    refuse(name, "it was called from a reduction or a signal handler, inside another call");
  lock_.lock();
}

void throw_from(const Lock& lock, const Error& error, const char* call) {
  // Only the process's own job has a launcher to wait for.
  if (&lock == &process_lock && follows_from_peers_end(error)) wait_for_first_cause();
  throw public_error(error, call);
}

}  // namespace plumb::api
