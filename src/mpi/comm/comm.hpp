#pragma once

#include <new>
#include <span>

#include "device/geometry/geometry.hpp"
#include "device/geometry/sides.hpp"
#include "src/mpi/attribute/attributes.hpp"
#include "src/mpi/comm/hints.hpp"
#include "src/mpi/error/error_handler.hpp"
#include "src/mpi/info/info.hpp"
#include "src/mpi/runtime/send_buffer.hpp"
#include "src/mpi/runtime/tool_events.hpp"

// This folder has the communicator and its local calls. construction/ makes new ones.
namespace plumb::mpi {

// What the neighbourhood collectives need of a topology. An entry may be MPI_PROC_NULL.
class Topology : public Counted {
 public:
  // MPI_CART, MPI_GRAPH or MPI_DIST_GRAPH.
  virtual int type() const = 0;
  virtual std::span<const int> sources() const = 0;
  virtual std::span<const int> destinations() const = 0;
};

class Comm final : public Annotated {
 public:
  static constexpr Kind own_kind = Kind::communicator;

  Comm(OwnedGeometry geometry, Ref<ErrorHandler> handler, Ref<const Sides> sides = nullptr);

  // A duplicate of `parent` without its attributes. It is unusable until it is given a geometry.
  explicit Comm(const Comm* parent);
  OwnedGeometry& place_for_geometry() { return geometry_; }
  bool is_complete() const { return geometry_ != nullptr; }

  // When its last owner lets go, it destroys its geometry, whose callback then releases it.
  static void operator delete(Comm* comm, std::destroying_delete_t);
  // For a constructor that throws.
  static void operator delete(void* storage) { ::operator delete(storage); }

  Geometry& geometry() const {
    if (!geometry_) [[unlikely]]
      reject_incomplete();
    return *geometry_;
  }
  // What all its messages pass through.
  Services& shard() const { return geometry().services(); }
  // In the local group.
  int rank() const { return rank_; }
  int size() const { return sides_ ? sides_->local->size() : peers_->size(); }
  const ConnectionTable& local_group() const { return sides_ ? *sides_->local : *peers_; }
  // Null for an intracommunicator.
  const Sides* sides() const { return sides_.get(); }
  // Those whom a rank argument names: the remote group, if there is one.
  const ConnectionTable& peers() const { return *peers_; }
  const Topology* topology() const { return topology_.get(); }
  void set_topology(Ref<const Topology> topology) { topology_ = std::move(topology); }
  // Raise MPI_ERR_COMM for the other sort.
  void require_intra(const char* argument = "comm") const;
  const Sides& require_inter(const char* argument = "comm") const;
  bool predefined_attribute(const Front& front, int keyval, void*& value) override;

  ErrorHandler* error_handler() const override { return handler_.get(); }
  void set_error_handler(Ref<ErrorHandler> handler, bool is_chosen) {
    handler_ = std::move(handler);
    has_chosen_handler_ = is_chosen;
  }
  // The application has set its handler.
  bool has_chosen_handler() const { return has_chosen_handler_; }

  // The hints set on it, or null. Never changed in place.
  const Info* hints() const { return hints_.get(); }
  void set_hints(Ref<const Info> hints);
  // What the collectives made of the hints. It is cleared whenever they change.
  Ref<const HintedRules>& collective_choices() { return collective_choices_; }
  // Whether MPI_Ibarrier has been called since a constructor last waited for all. All ranks agree.
  bool& had_nonblocking_barrier() { return had_nonblocking_barrier_; }

  // Null until one is first attached to it.
  Ref<SendBuffer> own_buffer;
  // Of the session that it derives from, or null.
  Ref<SendBuffer> session_buffer;

 private:
  [[noreturn, gnu::cold]] static void reject_incomplete();

  OwnedGeometry geometry_;
  Ref<ErrorHandler> handler_;
  Ref<const Sides> sides_;
  Ref<const ConnectionTable> peers_;
  int rank_;
  bool had_nonblocking_barrier_ = false;
  bool has_chosen_handler_ = false;
  Ref<const Topology> topology_;
  Ref<const Info> hints_;
  Ref<const HintedRules> collective_choices_;
  // The other jobs that it has members of. A job stays connected while it is held here.
  Ref<const Counted> other_jobs_;
};

template <>
inline CommHandle publish<Comm>(Comm& object) {
  const CommHandle handle = publish(object, 0);
  raise_tool_event(ToolEvent::communicator_created, {object.size(), object.rank()});
  return handle;
}

GroupHandle publish_group_of(const Comm& comm);
// A private copy of the hints given to a constructor, or null.
Ref<const Info> copy_hints(const Info* info);

// What MPI_Comm_get_parent gives. The application may free it, but need not, so its handle is not
// counted as one that the application holds.
CommHandle parent_comm();
void set_parent_comm(Comm* parent);

}  // namespace plumb::mpi
