#pragma once

#include <memory>

#include "src/mpi/request/request.hpp"

namespace plumb::mpi {

// The application's side of a generalized request, in one language. Each is called without the
// lock, and returns an error code.
class GeneralizedCallbacks {
 public:
  virtual ~GeneralizedCallbacks() = default;
  virtual int query(MPI_Status& status) = 0;
  virtual int free() = 0;
  virtual int cancel(bool complete) = 0;
};

MPI_Request start_generalized_request(std::unique_ptr<GeneralizedCallbacks> callbacks);

}  // namespace plumb::mpi
