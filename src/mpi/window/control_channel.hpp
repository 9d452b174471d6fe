#pragma once

#include "device/geometry/device.hpp"

namespace plumb::mpi {

// A window's own messages, addressed by rank. Cheap to copy; the geometry must outlive it.
class ControlChannel {
 public:
  enum Tag : int { request_tag, post_tag, complete_tag, notice_tag, first_free_tag };

  explicit ControlChannel(Geometry& geometry)
      : geometry_(&geometry), context_(geometry.context().on(Channel::control)) {}

  int rank() const { return geometry_->rank(); }
  int size() const { return geometry_->size(); }
  Pool& pool() const { return geometry_->device().pool(); }
  Scheduler& scheduler() const { return geometry_->device().scheduler(); }
  Progress& progress() const { return geometry_->device().progress(); }

  // For a rank on this node, where the job can copy between processes.
  RemoteMemory& memory_of(int rank) const {
    return *messenger().connections()[geometry_->members()[rank]].link->memory();
  }

  bool try_send(int to, int tag, const Buffer& data = {}) const {
    return messenger().try_send(geometry_->members()[to], {context_, rank(), tag}, data);
  }
  void start(Send& send, int to, int tag, const Buffer& data) const {
    messenger().start(send, geometry_->members()[to], {context_, rank(), tag}, data);
  }
  void start(Receive& receive, int from, int tag, const Buffer& into = {}) const {
    messenger().start(receive, {context_, from, tag}, into);
  }

  Task send(int to, int tag, Buffer data) const;
  // What does not fit is dropped.
  Task receive(int from, int tag, Buffer into) const;

 private:
  Messenger& messenger() const { return geometry_->device().messenger(); }

  Geometry* geometry_;
  ContextId context_;
};

// Raises if the transfer, which is done, lost its data.
void check_transfer(const Transfer& transfer);

}  // namespace plumb::mpi
