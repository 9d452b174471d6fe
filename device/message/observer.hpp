#pragma once

#include "device/bootstrap/directory.hpp"
#include "device/message/envelope.hpp"

namespace plumb {

// What a device tells a layer above it, under the lock. Each function may start messages, but must
// not wait.
class Observer {
 public:
  // In a waiting thread for which nothing has moved: between sleeps, at least every 50 ms.
  virtual void stalled(int64_t /*nanoseconds*/) {}
  // Now and then while a caller spins on tests, with how many in a row have found nothing. The
  // caller may hold only its shard's lock.
  virtual void polled(uint64_t /*times*/) {}
  // The wait that had stalled is over.
  virtual void resumed() {}
  // A receive has matched a message whose sender waits for that. This may come from inside a poll,
  // so it may send only where there is credit.
  virtual void matched(ProcessId /*sender*/, const Envelope& /*envelope*/) {}

 protected:
  ~Observer() = default;
};

}  // namespace plumb
