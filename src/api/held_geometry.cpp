#include "src/api/held_geometry.hpp"

namespace plumb::v1 {
namespace {

// What a geometry's destroy callback has to do.
struct AfterDestroy {
  static void run(void* cookie) {
    const std::unique_ptr<AfterDestroy> after(static_cast<AfterDestroy*>(cookie));
    --after->holder->live_geometries;
    if (after->ended) after->ended->set(after->scheduler);
  }

  std::shared_ptr<api::Holder> holder;
  Scheduler& scheduler;
  Signal* ended;
};

}  // namespace

Geometry::State::State(std::shared_ptr<api::Holder> by, OwnedGeometry made,
                       const char* predefined_as)
    : holder(std::move(by)),
      geometry(made.get()),
      owned(std::move(made)),
      label(predefined_as ? predefined_as : "") {
  ++holder->live_geometries;
  holder->geometries.push_back(*this);
  pin({});
}

Geometry::State::State(std::shared_ptr<api::Holder> by, GeometryLoan loan)
    : holder(std::move(by)),
      geometry(loan.geometry),
      lender(std::move(loan.lender)),
      label(std::move(loan.label)) {
  holder->geometries.push_back(*this);
  pin({});
}

Geometry::State::~State() {
  const api::Releasing releasing(holder);
  if (geometry) release();
}

std::string Geometry::State::describe() const {
  if (!name.empty()) return fmt::format("geometry \"{}\"", name);
  if (!label.empty()) return label;
  return fmt::format("an unnamed geometry of {} rank{}", geometry->size(),
                     geometry->size() == 1 ? "" : "s");
}

Party Geometry::State::party() const {
  return {this, [](const void* owner) { return static_cast<const State*>(owner)->describe(); },
          geometry, geometry->rank()};
}

void Geometry::State::pin(std::vector<plumb::Rule> rules) {
  pinned = std::move(rules);
  is_plain = pinned.empty() && !holder->collective_events && !holder->is_simulated;
}

void Geometry::State::announce() {
  if (!holder->holding_events) return;
  if (sites == 0) holder->holding_events->acquired(held_geometry, sites);
  holder->holding_events->constructed(party());
}

void Geometry::State::release(Signal* ended) {
  Scheduler& scheduler = geometry->device().scheduler();
  if (holder->holding_events && must_be_destroyed()) {
    holder->holding_events->released(sites);
    holder->holding_events->freed(this);
  }
  if (owned)
    plumb::destroy(std::move(owned),
                   {AfterDestroy::run, new AfterDestroy{holder, scheduler, ended}});
  else if (ended)
    ended->set(scheduler);
  lender = nullptr;
  geometry = nullptr;
  unlink();
}

}  // namespace plumb::v1
