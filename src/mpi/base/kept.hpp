#pragma once

#include "src/mpi/base/object.hpp"

namespace plumb::mpi {

void let_go_of_shared(const Object& object);

// A Ref to a datatype or an op, for code that may hold only one shard's lock. The predefined ones,
// which all threads use, outlive every call and are not counted.
template <class T>
class Kept {
 public:
  Kept() = default;
  Kept(T& object) : Kept(&object) {}
  Kept(const Kept& other) : Kept(other.object_) {}
  Kept(Kept&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Kept& operator=(Kept other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Kept() {
    if (is_counted()) let_go_of_shared(*object_);
  }

  T* get() const { return object_; }
  T& operator*() const { return *object_; }
  T* operator->() const { return object_; }
  explicit operator bool() const { return object_ != nullptr; }
  bool operator==(const Kept& other) const = default;

 private:
  explicit Kept(T* object) : object_(object) {
    if (is_counted()) SharedCount::add(*object_);
  }
  bool is_counted() const { return object_ && !object_->is_predefined(); }

  T* object_ = nullptr;
};

}  // namespace plumb::mpi
