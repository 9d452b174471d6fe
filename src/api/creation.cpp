#include "device/geometry/creation.hpp"

#include <algorithm>

#include "src/api/held_geometry.hpp"
#include "src/api/pending.hpp"

namespace plumb::api {
namespace {

// Starts one of the device's ways to make a geometry.
using Maker = std::function<Task(Geometry& parent, Operation::Form form, OwnedGeometry& child)>;

RankMap checked_ranks(const HeldGeometry& parent, const v1::Ranks& given) {
  if (const auto& range = Internals::range(given)) {
    if (range->count < 0) fail(Fault::invalid_argument, "the range has {} ranks", range->count);
    if (range->count > 1 && range->stride == 0)
      fail(Fault::invalid_argument, "rank {} is listed twice", range->first);
    if (range->count == 0) return {};
    const int64_t last = range->first + int64_t{range->count - 1} * range->stride;
    parent.check_rank(range->first, "rank");
    parent.check_rank(static_cast<int>(std::clamp<int64_t>(last, INT_MIN, INT_MAX)), "rank");
    return {range->count, range->first, range->stride};
  }
  std::vector<int> sorted = Internals::list(given);
  for (const int rank : sorted) parent.check_rank(rank, "rank");
  std::sort(sorted.begin(), sorted.end());
  if (const auto twice = std::adjacent_find(sorted.begin(), sorted.end()); twice != sorted.end())
    fail(Fault::invalid_argument, "rank {} is listed twice", *twice);
  return RankMap(Internals::list(given));
}

Task duplicating(Geometry& parent, Operation::Form, OwnedGeometry& child) {
  return duplicate(parent, child);
}

Maker splitting(int colour, int key) {
  return [=](Geometry& parent, Operation::Form form, OwnedGeometry& child) {
    return split(parent, colour, key, form, child);
  };
}

Maker splitting(v1::Level level, int key) {
  return [=](Geometry& parent, Operation::Form form, OwnedGeometry& child) {
    using enum HardwareLevel;
    constexpr std::optional<HardwareLevel> levels[] = {
        std::nullopt, package, numa_node, l3_cache, l2_cache, l1_cache, core, hardware_thread};
    if (static_cast<size_t>(level) >= std::size(levels))
      fail(Fault::invalid_argument, "{} is no Level", static_cast<int>(level));
    return split_by_hardware(parent, levels[static_cast<size_t>(level)], key, form, child);
  };
}

Maker selecting(const std::unique_ptr<HeldGeometry>& held, const v1::Ranks& given) {
  return [&](Geometry& parent, Operation::Form, OwnedGeometry& child) {
    RankMap ranks;
    try {
      ranks = checked_ranks(*held, given);
    } catch (const Error&) {
      // The other ranks may have passed good lists, and this one stays in step with them.
      parent.reserve();
      throw;
    }
    return create(parent, parent.members().select(ranks), child);
  };
}

// What a child is given, beside its geometry.
struct ChildParts {
  ChildParts(HeldGeometry& parent, Operation::Form form, bool is_duplicate)
      : holder(parent.holder) {
    if (is_duplicate) pinned = parent.pinned;
    if (holder->collective_events) holder->collective_events->constructing(parent.party(), form);
  }

  std::optional<v1::Geometry> deliver(uint32_t sites = 0) {
    if (!child) return std::nullopt;
    auto held = std::make_unique<HeldGeometry>(holder, std::move(child));
    held->pin(std::move(pinned));
    held->sites = sites;
    held->announce();
    return Internals::geometry(std::move(held));
  }

  std::shared_ptr<Holder> holder;
  std::vector<Rule> pinned;
  OwnedGeometry child;
};

// A loop that makes and destroys geometries may never wait, and its callbacks must not pile up.
void catch_up(Holder& holder) {
  if (!holder.is_in_callback() && !holder.is_simulated && !holder.device->scheduler().idle())
    holder.progress().advance();
}

std::optional<v1::Geometry> make_now(const std::unique_ptr<HeldGeometry>& state, From from,
                                     const Maker& make, bool is_duplicate = false) {
  return enter(state, from, [&](HeldGeometry& parent) {
    Progress& progress = parent.holder->waiting();
    ChildParts parts(parent, Operation::blocking, is_duplicate);
    progress.run(make(*parent.geometry, Operation::blocking, parts.child));
    catch_up(*parts.holder);
    return parts.deliver();
  });
}

class CreationRequest final : public Pending {
 public:
  CreationRequest(HeldGeometry& parent, const char* name, const Maker& make, bool is_duplicate)
      : Pending(parent.holder, name, false),
        parts_(parent, Operation::nonblocking, is_duplicate),
        making_(make(*parent.geometry, Operation::nonblocking, parts_.child)) {
    // So that a leak names the line that started it.
    if (holder->holding_events) holder->holding_events->acquired(held_geometry, child_sites_);
  }

  Need need() const override { return Need::all_members; }
  std::optional<v1::Geometry> take() {
    if (std::exchange(is_taken_, true))
      fail(Fault::invalid_argument, "the geometry has been taken already");
    return std::exchange(made_, std::nullopt);
  }

 private:
  Task work() override {
    co_await making_;
    deliver();
  }
  void leave() override { holder->progress().leave_work(Progress::chain_of_steps); }
  void deliver() {
    // The audit names the child after the call that started it, not the one that it ends in.
    const ApplicationCall origin(call, nullptr);
    made_ = parts_.deliver(parts_.child ? std::exchange(child_sites_, 0) : 0);
  }
  void release() override {
    if (holder->holding_events) holder->holding_events->released(child_sites_);
    making_ = {};
    parts_.child.reset();
  }

  ChildParts parts_;
  Task making_;
  uint32_t child_sites_ = 0;
  std::optional<v1::Geometry> made_;
  bool is_taken_ = false;
};

v1::Creation start_making(const std::unique_ptr<HeldGeometry>& state, From from, const Maker& make,
                          bool is_duplicate = false) {
  return enter(state, from, [&](HeldGeometry& parent) {
    return hand_over<v1::Creation>(make_ref<CreationRequest>(parent, from.call, make, is_duplicate),
                                   true);
  });
}

CreationRequest& creation_in(Pending& pending) {
  auto* creation = dynamic_cast<CreationRequest*>(&pending);
  if (!creation) fail(Fault::invalid_argument, "the request makes no geometry");
  return *creation;
}

}  // namespace
}  // namespace plumb::api

namespace plumb::v1 {

Geometry Geometry::duplicate() {
  return *api::make_now(state_, PLUMB_FROM("Geometry::duplicate"), api::duplicating, true);
}

std::optional<Geometry> Geometry::split(int colour, int key) {
  return api::make_now(state_, PLUMB_FROM("Geometry::split"), api::splitting(colour, key));
}

std::optional<Geometry> Geometry::split_by(Level level, int key) {
  return api::make_now(state_, PLUMB_FROM("Geometry::split_by"), api::splitting(level, key));
}

std::optional<Geometry> Geometry::create(const Ranks& ranks) {
  return api::make_now(state_, PLUMB_FROM("Geometry::create"), api::selecting(state_, ranks));
}

Creation Geometry::start_duplicate() {
  return api::start_making(state_, PLUMB_FROM("Geometry::start_duplicate"), api::duplicating, true);
}

Creation Geometry::start_split(int colour, int key) {
  return api::start_making(state_, PLUMB_FROM("Geometry::start_split"),
                           api::splitting(colour, key));
}

Creation Geometry::start_split_by(Level level, int key) {
  return api::start_making(state_, PLUMB_FROM("Geometry::start_split_by"),
                           api::splitting(level, key));
}

Creation Geometry::start_create(const Ranks& ranks) {
  return api::start_making(state_, PLUMB_FROM("Geometry::start_create"),
                           api::selecting(state_, ranks));
}

std::optional<Geometry> Creation::take() {
  return api::enter(Internals::state(*this), PLUMB_FROM("Creation::take"),
                    [](api::Pending& pending) {
                      api::wait_for(pending);
                      pending.result();
                      return api::creation_in(pending).take();
                    });
}

void Creation::then(std::function<void(const Status&, std::optional<Geometry>)> callback) {
  api::enter(Internals::state(*this), PLUMB_FROM("Creation::then"), [&](api::Pending& pending) {
    if (!callback) fail(Fault::invalid_argument, "the callback is empty");
    // A request lives until its callback has returned.
    pending.then([&creation = api::creation_in(pending),
                  callback = std::move(callback)](const Status& status) {
      callback(status, api::enter(&creation, {"Creation::then", nullptr},
                                  [&](api::Pending&) { return creation.take(); }));
    });
  });
}

}  // namespace plumb::v1
