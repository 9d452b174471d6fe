#pragma once

#include <string_view>

#include "device/core/ref.hpp"
#include "src/mpi/base/front.hpp"

namespace plumb::mpi {

// Such as "communicator" and "error handler".
std::string_view name_of(Kind kind);

class ErrorHandler;

// What a handle names. The application's handles share its ownership with every Ref, so freeing it
// under a pending operation is safe. Each class gives `static constexpr Kind own_kind`.
class Object : public Counted {
 public:
  Kind kind() const { return kind_; }
  bool is_predefined() const { return is_predefined_; }
  // The name that the application gave it, or a file's path.
  virtual std::string_view name() const { return {}; }
  // For communicators, windows, files and sessions: who hears of errors on this object.
  virtual ErrorHandler* error_handler() const { return nullptr; }
  // Finalize is taking back a handle that was never freed. Stop any work and drop references that
  // could form a cycle. It is local, and calls none of the application's callbacks.
  virtual void abandon() {}

 protected:
  explicit Object(Kind kind) : kind_(kind) {}
  ~Object() override;

 private:
  friend class Handles;
  Kind kind_;
  bool is_predefined_ = false;
  Slot* slot_ = nullptr;
};

}  // namespace plumb::mpi
