#pragma once

#include "src/api/holder.hpp"
#include "src/instance/loan.hpp"

namespace plumb::v1 {

// A geometry that the application holds. All but the destructor need the lock.
struct Geometry::State : ListNode<api::Holder> {
  State(std::shared_ptr<api::Holder> by, OwnedGeometry made, const char* predefined_as = nullptr);
  State(std::shared_ptr<api::Holder> by, GeometryLoan loan);
  ~State();

  plumb::Geometry& get() const {
    if (!geometry) [[unlikely]]
      fail(Fault::invalid_argument, "the geometry's device has been finalized");
    return *geometry;
  }
  void check_rank(int rank, const char* role) const {
    if (static_cast<unsigned>(rank) >= static_cast<unsigned>(get().size())) [[unlikely]]
      fail(Fault::invalid_argument, "{} {} is not in a geometry of {}", role, rank, get().size());
  }
  bool must_be_destroyed() const { return owned && label.empty(); }
  Party party() const;
  std::string describe() const;

  void pin(std::vector<plumb::Rule> rules);
  // Tells the audit that the application now has it.
  void announce();
  // Destroys it, or gives it back. `ended` is set, if given, once that is over.
  void release(Signal* ended = nullptr);

  const std::shared_ptr<api::Holder> holder;
  Lock& lock = holder->lock;
  // Null once it has been released.
  plumb::Geometry* geometry;
  // What a small message needs of it, a few loads nearer. Each send sets the tag.
  Messenger& messenger = geometry->services().messenger;
  Progress& progress = geometry->services().progress;
  const ConnectionTable& members = geometry->members();
  Envelope envelope{geometry->context(), geometry->rank()};
  OwnedGeometry owned;
  Ref<const Counted> lender;
  // Of one that is predefined or borrowed.
  std::string label;
  std::string name;
  std::vector<plumb::Rule> pinned;
  // Nothing is pinned or observed, and it may block.
  bool is_plain = false;
  uint32_t sites = 0;
};

}  // namespace plumb::v1

namespace plumb::api {

// Runs `body(held)` as a call of the application's.
template <class Body>
[[gnu::always_inline]] inline decltype(auto) enter(const std::unique_ptr<HeldGeometry>& held,
                                                   From from, Body body) {
  if (!held) [[unlikely]]
    refuse(from.call, "the geometry has been destroyed or moved from");
  return enter(
      held->lock, from, [&]() __attribute__((always_inline))->decltype(auto) {
        held->get();
        return body(*held);
      });
}

}  // namespace plumb::api
