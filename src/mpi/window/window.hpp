#pragma once

#include "src/mpi/comm/comm.hpp"
#include "src/mpi/window/exposure.hpp"

// This folder is one-sided communication. A Window is the application's handle, and its Endpoint
// reaches the other ranks by a Path: through shared memory on one node, or else by messages.
namespace plumb::mpi {

class Endpoint;

class Window final : public Annotated {
 public:
  static constexpr Kind own_kind = Kind::window;

  Window(std::unique_ptr<Endpoint> endpoint, Ref<Info> hints);
  ~Window() override;

  Endpoint& endpoint() const { return *endpoint_; }
  // The hints that the standard defines, each with its default or the application's value.
  Info& hints() const { return *hints_; }
  // Collective, with no epoch open. Gives up the memory and the communicator, though a request may
  // keep the object.
  void close();

  ErrorHandler* error_handler() const override { return handler_.get(); }
  void set_error_handler(Ref<ErrorHandler> handler) { handler_ = std::move(handler); }
  bool predefined_attribute(const Front& front, int keyval, void*& value) override;
  void abandon() override;

 private:
  std::unique_ptr<Endpoint> endpoint_;
  Ref<Info> hints_;
  Ref<ErrorHandler> handler_ = fatal_error_handler();
  // Copies, since the application is given pointers to these.
  Exposure exposure_;
  int unit_ = exposure_.unit > INT_MAX ? MPI_UNDEFINED : static_cast<int>(exposure_.unit);
};

}  // namespace plumb::mpi
