#include "device/bootstrap/gathering.hpp"
#include "device/platform/clock.hpp"
#include "src/api/device_state.hpp"
#include "src/api/pending.hpp"
#include "src/instance/process.hpp"

namespace plumb::api {
namespace {

v1::Ledger public_ledger(const Ledger& ledger, int64_t requests) {
  using enum Resource;
  return {ledger.live(geometry),        ledger.live(context),   ledger.live(connection_table),
          ledger.live(algorithm_table), ledger.live(node_area), requests};
}

std::unique_ptr<Internals::DeviceState> join_launched_job(const v1::Settings& given, From from) {
  auto state = std::make_unique<Internals::DeviceState>(&process_lock);
  enter(process_lock, from, [&] {
    if (finish_start) finish_start();
    Instance& instance = join_process([&] { return settings_with(given); });
    const Settings wanted = settings_with(given, instance.settings);
    for (const auto& [name, value] : Internals::values(given))
      if (wanted.text(name) != instance.settings.text(name))
        fail(Fault::setting, "this process's device is running already, with {}={}", name,
             instance.settings.text(name));
    state->join(instance);
  });
  return state;
}

}  // namespace

Settings settings_with(const v1::Settings& given, Settings base) {
  for (const auto& [name, value] : Internals::values(given)) base.set(name, value);
  return base;
}

}  // namespace plumb::api

namespace plumb::v1 {

Settings& Settings::set(std::string_view name, std::string_view value) {
  api::publicly("Settings::set", [&] { plumb::Settings().set(name, value); });
  values_.emplace_back(name, value);
  return *this;
}

Device::State::State(Lock* shared)
    : holder(std::make_shared<api::Holder>(shared)),
      world(Internals::geometry(nullptr)),
      self(Internals::geometry(nullptr)),
      clock([] { return static_cast<double>(now_nanoseconds()) / 1e9; }) {
  holder->has_device_object = true;
}

void Device::State::adopt(OwnedGeometry made_world, OwnedGeometry made_self) {
  world = Internals::geometry(
      std::make_unique<api::HeldGeometry>(holder, std::move(made_world), "the world geometry"));
  self = Internals::geometry(
      std::make_unique<api::HeldGeometry>(holder, std::move(made_self), "the self geometry"));
}

void Device::State::join(Instance& instance) {
  OwnedGeometry made_world;
  OwnedGeometry made_self;
  instance.device.make_predefined(instance.next_world(), made_world, made_self);
  holder->attach(instance, true);
  adopt(std::move(made_world), std::move(made_self));
}

void Device::State::start_apart(const Bootstrap& given, const plumb::Settings& settings,
                                std::unique_ptr<Transport> watch) {
  if (given.size < 1 || given.rank < 0 || given.rank >= given.size)
    fail(Fault::invalid_argument, "rank {} is not in a job of {}", given.rank, given.size);
  if (!given.all_gather) fail(Fault::invalid_argument, "the bootstrap has no allgather");
  const auto all_gather = [&lock = holder->lock, function = given.all_gather](
                              std::span<const std::byte> mine, std::span<std::byte> all) {
    try {
      // It may start the process's second thread, which must not happen while a lock is skipped.
      const Unlocked unlocked(lock);
      function(mine, all);
    } catch (...) {
      throw api::callback_error("Device: the bootstrap's allgather");
    }
  };
  own_bootstrap = open_gathering_bootstrap(given.rank, given.size, all_gather);
  own_instance = std::make_unique<Instance>(settings, *own_bootstrap, holder->lock);
  if (watch) own_instance->device.connections().add(std::move(watch));
  own_instance->start();
  join(*own_instance);
}

plumb::Device& Device::State::device() const {
  if (!holder->device) fail(Fault::invalid_argument, "the device has been finalized");
  return *holder->device;
}

// One may be given a geometry, or let go of one.
void Device::State::run_due_callbacks() const {
  while (!device().scheduler().idle()) holder->progress().advance();
}

void Device::State::refuse_if_held() const {
  run_due_callbacks();
  int geometries = 0;
  int requests = 0;
  holder->for_each_held(
      [&](const Client::Held& held) { ++(held.kind == held_geometry ? geometries : requests); });
  if (geometries != 0)
    fail(Fault::invalid_argument, "{} {} not been destroyed", geometries,
         geometries == 1 ? "geometry has" : "geometries have");
  if (requests != 0)
    fail(Fault::invalid_argument, "{} {} pending, with no callback", requests,
         requests == 1 ? "request is" : "requests are");
}

// After the first exchange every message has been matched that ever will be. After the second, its
// sender has heard so.
plumb::Task Device::State::settle() {
  using Need = api::Pending::Need;
  co_await api::end_requests(*holder, Need::all_members, false);
  co_await device().quiesce();
  co_await api::end_requests(*holder, Need::a_sender, true);
  co_await device().quiesce();
}

void Device::State::finalize() {
  Progress& progress = holder->waiting();
  if (holder->is_in_callback())
    fail(Fault::invalid_argument, "a callback may not finalize its device");
  Instance& instance = *holder->instance;
  if (!instance.audit->tracks_leaks()) refuse_if_held();
  if (!std::exchange(has_settled, true)) {
    // It may not wait for the check, since another rank may have destroyed its world.
    if (const auto& held = Internals::state(world); held && holder->collective_events)
      holder->collective_events->constructing(held->party(), Operation::nonblocking);
    progress.run(settle());
    run_due_callbacks();
    if (instance.is_held_only_by(*holder)) instance.report();
  }
  if (instance.audit->tracks_leaks()) refuse_if_held();

  plumb::Ledger left;
  if (!instance.let_go(*holder)) {
    holder->reclaim();
    progress.wait_until(
        [&] { return holder->live_geometries == 0 && device().scheduler().idle(); });
    last_ledger = api::public_ledger(instance.ledger, 0);
    instance.detach(*holder);
    holder->forget();
  } else if (own_instance) {
    own_instance->stop();
    left = own_instance->ledger;
    own_instance.reset();
    own_bootstrap.reset();
  } else {
    left = stop_process();
  }
  if (!left.is_zero()) {
    last_ledger = api::public_ledger(left, 0);
    fail(Fault::internal, "bug in Plumb: finalize left {}", left.describe());
  }
  holder->throw_deferred();
}

std::unique_ptr<Device> Internals::device(std::unique_ptr<DeviceState> state) {
  return std::unique_ptr<Device>(new Device(std::move(state)));
}

Device::Device(std::unique_ptr<State> state) : state_(std::move(state)) {}

Device::Device() : state_(api::join_launched_job({}, PLUMB_FROM("Device"))) {}

Device::Device(const Settings& settings)
    : state_(api::join_launched_job(settings, PLUMB_FROM("Device"))) {}

Device::Device(const Bootstrap& bootstrap, const Settings& settings)
    : state_(std::make_unique<State>(nullptr)) {
  api::enter(state_->holder->lock, PLUMB_FROM("Device"),
             [&] { state_->start_apart(bootstrap, api::settings_with(settings)); });
}

Device::~Device() {
  if (state_->own_instance) {
    const api::Releasing releasing(state_->holder);
    state_->own_instance->abandon();
  } else if (state_->holder->instance) {
    // The process's device goes on, with all that points into this.
    static_cast<void>(state_.release());
  }
}

Geometry& Device::world() {
  api::enter(state_->holder->lock, PLUMB_FROM("Device::world"), [&] { state_->device(); });
  return state_->world;
}

Geometry& Device::self() {
  api::enter(state_->holder->lock, PLUMB_FROM("Device::self"), [&] { state_->device(); });
  return state_->self;
}

bool Device::progress() {
  return api::enter(state_->holder->lock, PLUMB_FROM("Device::progress"), [&] {
    state_->device();
    const bool moved = state_->holder->poll();
    state_->holder->throw_deferred();
    return moved;
  });
}

void Device::run(Task task) {
  api::Holder& holder = *state_->holder;
  const api::From from = PLUMB_FROM("Device::run");
  api::enter(holder.lock, from, [&] { state_->device(), holder.waiting(); });
  const Task::Awaiter awaiter = task.operator co_await();
  if (!awaiter.await_ready())
    api::enter(holder.lock, from, [&] {
      const api::WaitingFor waiting(holder);
      holder.progress().wait_until([&] { return awaiter.child.promise().has_ended(); });
    });
  awaiter.await_resume();
}

double Device::time() const { return state_->clock(); }

int64_t Device::live_geometries() const {
  return api::enter(state_->holder->lock, PLUMB_FROM("Device::live_geometries"), [&] {
    state_->device();
    return state_->holder->live_geometries;
  });
}

Ledger Device::ledger() const {
  api::Holder& holder = *state_->holder;
  return api::enter(holder.lock, PLUMB_FROM("Device::ledger"), [&] {
    int64_t requests = 0;
    for (api::Pending* request = holder.requests.first(); request;
         request = holder.requests.after(*request))
      ++requests;
    return holder.device ? api::public_ledger(holder.device->ledger(), requests)
                         : state_->last_ledger;
  });
}

void Device::finalize() {
  api::enter(state_->holder->lock, PLUMB_FROM("Device::finalize"), [&] {
    state_->device();
    state_->finalize();
  });
}

void Device::abort(int status, std::string_view message) { abort_job(status, message); }

}  // namespace plumb::v1
