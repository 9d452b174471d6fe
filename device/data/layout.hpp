#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "device/core/ref.hpp"

namespace plumb {

// Receives the runs of memory that a layout covers, in type-map order.
class RunVisitor {
 public:
  virtual void visit(int64_t displacement, size_t bytes) = 0;

 protected:
  ~RunVisitor() = default;
};

// Where the bytes of one element lie in memory. Immutable. Elements repeat every `extent` bytes,
// and their data, in order, form the packed stream; offsets below count bytes of that stream, and
// may fall anywhere in it. Seeking costs no more than the layout's depth times a binary search.
class Layout : public Counted {
 public:
  size_t size() const { return size_; }
  int64_t extent() const { return extent_; }
  // The span of one element's data, from its address.
  int64_t true_lower_bound() const { return true_lower_bound_; }
  int64_t true_extent() const { return true_extent_; }
  // One element's data is a single run, in order, from the true lower bound.
  bool is_one_run() const { return one_run_; }

  virtual void pack(const void* base, size_t offset, std::span<std::byte> into) const = 0;
  virtual void unpack(void* base, size_t offset, std::span<const std::byte> from) const = 0;
  virtual void walk(size_t offset, size_t bytes, RunVisitor& visitor) const = 0;

 protected:
  size_t size_ = 0;
  int64_t extent_ = 0;
  int64_t true_lower_bound_ = 0;
  int64_t true_extent_ = 0;
  bool one_run_ = true;
};

}  // namespace plumb
