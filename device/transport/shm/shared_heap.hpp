#pragma once

#include <mutex>

#include "device/transport/shm/free_ranges.hpp"
#include "device/transport/shm/node_heaps.hpp"

namespace plumb {

// Memory for the application that the node's other ranks can load and store. Its blocks outlive the
// device and the heap itself, and a forked child gets a copy of them, as of any private memory.
class SharedHeap {
 public:
  // Null if no shared memory can be had. `alignment` is a power of two.
  void* allocate(NodeHeaps& node, size_t bytes, size_t alignment);
  // Takes the size that was asked for. False if the block is not this heap's.
  bool release(void* block, size_t bytes);
  // Once no rank looks for this one's addresses any more: gives back all that holds no block.
  void close();

  // The three handlers of pthread_atfork.
  void before_fork();
  void after_fork_in_parent();
  void after_fork_in_child();

 private:
  struct Segment : HeapSegment {
    FreeRanges free;
    size_t blocks = 0;
    // During a fork, what the child will get.
    void* snapshot = nullptr;
  };

  static void* take(Segment& segment, size_t bytes, size_t alignment);
  void discard_free_pages();

  std::mutex mutex_;
  std::vector<Segment> segments_;
  // About how much has been freed and not used again, and so takes memory for nothing.
  size_t idle_bytes_ = 0;
};

}  // namespace plumb
