#pragma once

#include <sys/types.h>

#include <set>
#include <vector>

namespace plumb::launch {

// Tells the processes that ranks have detached on purpose from those that they merely left running.
class Leftovers {
 public:
  // The descriptors that a rank is about to get.
  void note_streams(int out, int error);
  // The caller's descendants that are still in its session, and still write to a rank's stream.
  std::vector<pid_t> attached() const;

 private:
  std::set<std::pair<dev_t, ino_t>> streams_;
};

}  // namespace plumb::launch
