#pragma once

#include "device/progress/progress.hpp"

namespace plumb {

// While a thread is off its processor, without the lock.
class Progress::Away {
 public:
  explicit Away(Progress& progress)
      : presence_(*progress.presence_), unlocked_(progress.group_.lock) {
    presence_.away.store(1, std::memory_order_relaxed);
  }
  ~Away() { presence_.away.store(0, std::memory_order_relaxed); }

 private:
  Presence& presence_;
  Unlocked unlocked_;
};

}  // namespace plumb
