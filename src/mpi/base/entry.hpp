#pragma once

#include "src/events/application_call.hpp"
#include "src/mpi/base/library.hpp"

namespace plumb::mpi {

// One call to MPI, for as long as it lasts. It holds the library's lock.
class Entry : public ApplicationCall {
 public:
  Entry(const char* call, void* return_address) : ApplicationCall(call, return_address) {
    if (!library().lock.try_lock()) [[unlikely]]
      wait_for_lock(call);
  }
  ~Entry() { library().lock.unlock(); }

 private:
  // Ends the job if this thread holds the lock itself.
  [[gnu::cold]] static void wait_for_lock(const char* call);
};

}  // namespace plumb::mpi
