#pragma once

#include "src/mpi/comm/comm.hpp"

namespace plumb::mpi {

// One rank's part of a window, as the application described it.
struct Exposure {
  void* base = nullptr;
  MPI_Aint bytes = 0;
  int unit = 1;
  int flavor = MPI_WIN_FLAVOR_CREATE;
};

class Window : public Annotated {
 public:
  static constexpr Kind own_kind = Kind::window;
  using Handle = MPI_Win;
  static Handle null_handle() { return MPI_WIN_NULL; }

  // `comm` is the window's private duplicate.
  Window(Ref<Comm> comm, const Exposure& exposure);

  ErrorHandler* error_handler() const override { return handler_.get(); }
  void set_error_handler(Ref<ErrorHandler> handler) { handler_ = std::move(handler); }
  bool predefined_attribute(int keyval, void*& value) override;

 private:
  Ref<Comm> comm_;
  Ref<ErrorHandler> handler_;
  Exposure exposure_;
  int model_ = MPI_WIN_UNIFIED;
};

}  // namespace plumb::mpi
