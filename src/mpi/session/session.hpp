#pragma once

#include "src/mpi/error/error_handler.hpp"
#include "src/mpi/info/info.hpp"
#include "src/mpi/runtime/send_buffer.hpp"

// This folder has sessions, their process sets, and communicators that have no parent.
namespace plumb::mpi {

// A claim on the runtime, which all sessions and MPI_Init share.
class Session : public Object {
 public:
  static constexpr Kind own_kind = Kind::session;

  Session(Ref<ErrorHandler> handler, Ref<Info> hints)
      : Object(own_kind), handler_(std::move(handler)), hints_(std::move(hints)) {}

  ErrorHandler* error_handler() const override { return handler_.get(); }
  void set_error_handler(Ref<ErrorHandler> handler) { handler_ = std::move(handler); }
  Info& hints() const { return *hints_; }

  const Ref<SendBuffer> buffer = make_ref<SendBuffer>();

 private:
  Ref<ErrorHandler> handler_;
  Ref<Info> hints_;
};

}  // namespace plumb::mpi
