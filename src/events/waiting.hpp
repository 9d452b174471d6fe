#pragma once

#include <set>
#include <string>

#include "device/connection/connection_table.hpp"
#include "device/message/envelope.hpp"

namespace plumb {

// The unfinished parts of one call. Peers are ranks of the job.
struct Awaited {
  // `rank` is one of `peers`, or any_source.
  void add_transfer(const ConnectionTable& peers, bool is_send, int rank, int tag);
  // What the parts are on, such as a communicator.
  template <class Label>
  void add_object(const void* object, Label label_it) {
    if (objects.insert(object).second && objects.size() == 1) label = label_it();
  }

  const Directory& directory;
  std::set<const void*> objects;
  // Of the first.
  std::string label;
  size_t receives = 0;
  size_t sends = 0;
  size_t others = 0;
  std::vector<int> sources;
  std::vector<int> destinations;
  std::vector<int> tags;
  bool from_any_rank = false;
  bool with_any_tag = false;
  // A thread that is in no call might end it.
  bool may_end_from_outside = false;
};

class DescribedWait;
[[gnu::tls_model("initial-exec")]] extern constinit thread_local DescribedWait* innermost_wait;

// While it exists, it can tell the hang report what this thread's call waits for.
class DescribedWait {
 public:
  DescribedWait(const DescribedWait&) = delete;
  DescribedWait& operator=(const DescribedWait&) = delete;

  // Null if the thread is in no point-to-point call or wait.
  static const DescribedWait* current() { return innermost_wait; }
  virtual void describe(Awaited& awaited) const = 0;

 protected:
  DescribedWait() { innermost_wait = this; }
  ~DescribedWait() { innermost_wait = outer_; }

 private:
  DescribedWait* outer_ = innermost_wait;
};

}  // namespace plumb
