#include "src/api/held_geometry.hpp"
#include "src/api/pending.hpp"
#include "src/instance/process.hpp"

namespace plumb::api {
namespace {

class Destruction final : public Pending {
 public:
  explicit Destruction(HeldGeometry& held)
      : Pending(held.holder, "Geometry::destroy", false), held_(held) {}

  Need need() const override { return Need::nobody; }
  // The device's callback points here, and will come when all else has been abandoned.
  void abandon() override { unlink(); }

 private:
  Task work() override {
    held_.release(&ended_);
    co_await ended_;
  }

  HeldGeometry& held_;
  Signal ended_;
};

// The Geometry is emptied first, since `done` may free it from another thread.
v1::Request start_destroying(const std::unique_ptr<HeldGeometry> state, From from,
                             std::function<void()> done) {
  return enter(state, from, [&](HeldGeometry& held) {
    const Ref<Pending> destruction = make_ref<Destruction>(held);
    v1::Request started = hand_over(destruction, true);
    if (done) destruction->then([done = std::move(done)](const v1::Status&) { done(); });
    return started;
  });
}

}  // namespace
}  // namespace plumb::api

namespace plumb::v1 {

Geometry Internals::geometry(std::unique_ptr<GeometryState> state) {
  return Geometry(std::move(state));
}

Geometry::Geometry(std::unique_ptr<State> state) : state_(std::move(state)) {}
Geometry::Geometry(Geometry&& other) noexcept = default;
Geometry& Geometry::operator=(Geometry&& other) noexcept = default;
Geometry::~Geometry() = default;

int Geometry::rank() const {
  return api::enter(state_, PLUMB_FROM("Geometry::rank"),
                    [](const State& held) { return held.geometry->rank(); });
}

int Geometry::size() const {
  return api::enter(state_, PLUMB_FROM("Geometry::size"),
                    [](const State& held) { return held.geometry->size(); });
}

ContextId Geometry::context() const {
  return api::enter(state_, PLUMB_FROM("Geometry::context"), [](const State& held) {
    const plumb::ContextId id = held.geometry->context();
    return ContextId{id.job, id.process, id.serial / channels};
  });
}

Member Geometry::member(int rank) const {
  return api::enter(state_, PLUMB_FROM("Geometry::member"), [&](const State& held) {
    held.check_rank(rank, "rank");
    plumb::Device& device = held.geometry->device();
    const ProcessId process = held.geometry->members()[rank];
    const int job_rank = device.directory().name_of(process).rank;
    const Transport* transport = device.connections().transport_for(process);
    return Member{job_rank, device.directory().job_of(process).node_of(job_rank),
                  transport ? transport->name() : "",
                  device.connections().find(process) != nullptr};
  });
}

bool Geometry::shares_connection_table(const Geometry& other) const {
  const api::From from = PLUMB_FROM("Geometry::shares_connection_table");
  const auto table = [](const State& held) { return &held.geometry->members(); };
  return api::enter(state_, from, table) == api::enter(other.state_, from, table);
}

bool Geometry::shares_algorithm_table(const Geometry& other) const {
  const api::From from = PLUMB_FROM("Geometry::shares_algorithm_table");
  const auto table = [](const State& held) { return held.geometry->algorithms(); };
  return api::enter(state_, from, table) == api::enter(other.state_, from, table);
}

void Geometry::set_name(std::string_view name) {
  api::enter(state_, PLUMB_FROM("Geometry::set_name"), [&](State& held) { held.name = name; });
}

void Geometry::destroy(std::function<void()> done) {
  api::start_destroying(std::move(state_), PLUMB_FROM("Geometry::destroy"), std::move(done));
}

Request Geometry::start_destroy() {
  return api::start_destroying(std::move(state_), PLUMB_FROM("Geometry::start_destroy"), nullptr);
}

// It is declared in <plumb/mpi.hpp>, which needs MPI's header.
[[gnu::visibility("default")]] Geometry borrow_geometry(void (*lend)(const void* comm, void* loan),
                                                        const void* comm) {
  return api::enter(process_lock, PLUMB_FROM("geometry_of"), [&] {
    if (!running_instance()) fail(Fault::invalid_argument, "MPI is not running");
    GeometryLoan loan;
    lend(comm, &loan);
    if (!loan.geometry) fail(Fault::invalid_argument, "{}", loan.refusal);
    const auto holder = std::make_shared<api::Holder>(&process_lock);
    holder->attach(*running_instance(), false);
    return Internals::geometry(std::make_unique<api::HeldGeometry>(holder, std::move(loan)));
  });
}

}  // namespace plumb::v1
