#pragma once

#include <set>

#include "src/mpi/comm/comm.hpp"
#include "src/mpi/window/server.hpp"

namespace plumb::mpi {

// Reaches each target through its server. It holds state only for the
// targets of the present epoch.
class MessagePath final : public Path {
 public:
  MessagePath(Comm& comm, const Exposure& exposure);

  Ref<Activity> start(const Access& access) override;
  void flush(int target) override;
  void flush_local(int target) override;
  void keep_moving() override { channel_.progress().advance_politely(); }
  void lock(int target, LockKind kind) override;
  void lock_all() override;
  void unlock(int target, LockKind kind) override;
  void unlock_all() override;
  void attach(const void* base, size_t bytes) override { server_.regions().attach(base, bytes); }
  void detach(const void* base) override { server_.regions().detach(base); }
  void close() override { server_.finish(); }

  Pool& pool() const { return channel_.pool(); }

 private:
  wire::Header header_for(wire::Command command);
  Task carry(Access access);
  Task ask(int target, wire::Header header, wire::Reply& reply);
  Task confirm(int target, wire::Command command);
  void lock_on_first_use(int target);

  ControlChannel channel_;
  Server server_;
  uint32_t requests_ = 0;
  // Targets with a put or accumulate that no flush has followed.
  std::set<int> unconfirmed_;
  // Under `lock_all`, a target is locked only when it is first used. The value tells whether the
  // lock has been granted yet.
  bool locking_all_ = false;
  std::map<int, bool> used_;
};

}  // namespace plumb::mpi
