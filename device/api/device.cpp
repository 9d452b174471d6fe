#include "plumb/device.hpp"

#include <cstdio>

#include "device/bootstrap/first_cause.hpp"
#include "device/collective/collectives.hpp"
#include "device/core/error.hpp"
#include "device/data/kernels.hpp"
#include "device/geometry/creation.hpp"
#include "device/geometry/device.hpp"

namespace plumb::v1 {
namespace {

template <class T>
Buffer buffer_of(std::span<T> values) {
  return {values.data(), values.size_bytes()};
}

void run_callback(void* cookie) {
  const std::unique_ptr<std::function<void()>> done(static_cast<std::function<void()>*>(cookie));
  (*done)();
}

// For whatever may find that a peer has ended.
template <class Body>
auto with_peers(Body body) {
  try {
    return body();
  } catch (const Error& error) {
    if (follows_from_peers_end(error)) wait_for_first_cause();
    throw;
  }
}

}  // namespace

struct Geometry::State {
  Progress& progress() const { return geometry->device().progress(); }
  void run(Task task) const {
    with_peers([&] { progress().run(std::move(task)); });
  }
  void wait(const Signal& signal) const {
    with_peers([&] { progress().wait(signal); });
  }

  template <class Start>
  void collective(Start start) {
    Operation operation(*geometry, Operation::blocking);
    run(start(Team(operation)));
    operation.check();
  }

  void reduce(void* values, size_t count, Combine how, Element element) {
    constexpr Operator operators[] = {Operator::sum, Operator::product, Operator::min,
                                      Operator::max};
    const Reduction reduction =
        builtin_reduction(operators[static_cast<int>(how)], element).value();
    collective(
        [&](Team team) { return plumb::all_reduce(team, values, values, count, reduction); });
  }

  void check_peer(int rank, int tag = 0) const {
    if (rank < 0 || rank >= geometry->size())
      fail(Fault::invalid_argument, "rank {} is not in a geometry of {}", rank, geometry->size());
    if (tag < 0) fail(Fault::invalid_argument, "tag {} is negative", tag);
  }

  OwnedGeometry geometry;
};

Geometry::Geometry(std::unique_ptr<State> state) : state_(std::move(state)) {}
Geometry::Geometry(Geometry&& other) noexcept = default;
Geometry& Geometry::operator=(Geometry&& other) noexcept = default;
Geometry::~Geometry() = default;

Geometry::State& Geometry::state() const {
  if (!state_) fail(Fault::invalid_argument, "the geometry has been destroyed or moved from");
  return *state_;
}

int Geometry::rank() const { return state().geometry->rank(); }
int Geometry::size() const { return state().geometry->size(); }

Geometry Geometry::duplicate() {
  auto child = std::make_unique<State>();
  state().run(plumb::duplicate(*state().geometry, child->geometry));
  return Geometry(std::move(child));
}

std::optional<Geometry> Geometry::split(int colour, int key) {
  auto child = std::make_unique<State>();
  state().run(plumb::split(*state().geometry, colour, key, Operation::blocking, child->geometry));
  if (!child->geometry) return std::nullopt;
  return Geometry(std::move(child));
}

void Geometry::destroy(std::function<void()> done) {
  OwnedGeometry& geometry = state().geometry;
  DestroyCallback callback;
  if (done) callback = {run_callback, new std::function<void()>(std::move(done))};
  plumb::destroy(std::move(geometry), callback);
  state_.reset();
}

void Geometry::barrier() {
  state().collective([](Team team) { return plumb::barrier(team); });
}

void Geometry::broadcast(std::span<std::byte> data, int root) {
  state().check_peer(root);
  state().collective([&](Team team) { return plumb::broadcast(team, buffer_of(data), root); });
}

void Geometry::all_gather(std::span<const std::byte> mine, std::span<std::byte> all) {
  if (all.size() != mine.size() * size())
    fail(Fault::invalid_argument, "all has {} bytes, not {} for each of {} ranks", all.size(),
         mine.size(), size());
  state().collective(
      [&](Team team) { return plumb::all_gather(team, buffer_of(mine), buffer_of(all)); });
}

void Geometry::all_reduce(std::span<double> values, Combine how) {
  state().reduce(values.data(), values.size(), how, Element::float64);
}

void Geometry::all_reduce(std::span<int64_t> values, Combine how) {
  state().reduce(values.data(), values.size(), how, Element::int64);
}

void Geometry::send(std::span<const std::byte> data, int to, int tag) {
  state().check_peer(to, tag);
  plumb::Geometry& geometry = *state().geometry;
  Send send;
  geometry.device().messenger().start(send, geometry.members()[to],
                                      {geometry.context(), geometry.rank(), tag}, buffer_of(data));
  state().wait(send.done);
  if (send.failed()) fail(Fault::unavailable, "rank {} did not take the message", to);
}

size_t Geometry::receive(std::span<std::byte> into, int from, int tag) {
  state().check_peer(from, tag);
  plumb::Geometry& geometry = *state().geometry;
  Receive receive;
  geometry.device().messenger().start(receive, {geometry.context(), from, tag}, buffer_of(into));
  state().wait(receive.done);
  if (receive.failed()) fail(Fault::unavailable, "rank {} gave up its message", from);
  if (receive.truncated())
    fail(Fault::truncated, "the message has {} bytes, but the buffer holds {}",
         receive.arrival().bytes, into.size());
  return receive.arrival().bytes;
}

struct Device::State {
  Settings settings = Settings::from_environment();
  std::unique_ptr<Bootstrap> bootstrap = with_peers([this] { return open_bootstrap(settings); });
  Lock lock;
  Ledger ledger;
  plumb::Device device{settings, *bootstrap, lock, ledger};
  Geometry world{std::make_unique<Geometry::State>()};
  OwnedGeometry self;
};

Device::Device() : state_(std::make_unique<State>()) {
  plumb::Device& device = state_->device;
  state_->bootstrap->set_active(true);
  if (state_->bootstrap->identity().rank == 0)
    for (const std::string& line : Settings::unknown_in_environment())
      std::fprintf(stderr, "plumb: %s\n", line.c_str());
  with_peers([&] {
    device.open_transports();
    device.progress().run(device.start(state_->world.state().geometry, state_->self));
  });
}

// Geometries that outlive it still point into the state.
Device::~Device() { static_cast<void>(state_.release()); }

Device::State& Device::state() const {
  if (!state_) fail(Fault::invalid_argument, "the device has been finalized");
  return *state_;
}

Geometry& Device::world() { return state().world; }
bool Device::progress() {
  return with_peers([this] { return state().device.progress().advance(); });
}
int64_t Device::live_geometries() const { return state().ledger.live(Resource::geometry); }

void Device::finalize() {
  plumb::Device& device = state().device;
  const int64_t held = device.owned_geometries() - (world().state_ ? 2 : 1);
  if (held > 0) fail(Fault::invalid_argument, "{} geometries have not been destroyed", held);
  with_peers([&] {
    device.progress().run(device.quiesce());
    world().state_.reset();
    state_->self.reset();
    device.progress().run(device.stop());
    device.close();
  });
  state_->bootstrap->set_active(false);
  const std::string left = state_->ledger.describe();
  state_.reset();
  if (!left.empty()) fail(Fault::internal, "bug in Plumb: finalize left {}", left);
}

}  // namespace plumb::v1
