#pragma once

#include "device/collective/view.hpp"
#include "device/platform/shared_mapping.hpp"

namespace plumb::mpi {

// A file's shared pointer: a counter in rank 0's memory. The ranks on its node map that memory;
// the others send rank 0 a message, which its progress engine answers. The file system plays
// no part, so it needs no locks and is left with no extra file.
class SharedPointer {
 public:
  // Collective. The view must outlive it. Without `may_map`, every other rank sends messages.
  SharedPointer(View& view, int64_t value, bool may_map);

  // Returns the value before the addition.
  int64_t fetch_add(int64_t amount);
  // Only on rank 0.
  void store(int64_t value);

 private:
  Task serve();
  Task ask_server(int64_t amount, int64_t& before);
  Envelope envelope(int source, int tag) const;

  View& view_;
  SharedMapping mapping_;
  int64_t unshared_ = 0;
  // Null on a rank that must ask.
  int64_t* counter_ = nullptr;
  Task server_;
};

}  // namespace plumb::mpi
