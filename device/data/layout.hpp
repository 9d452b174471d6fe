#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "device/data/pattern.hpp"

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
//
// Every other double of eight: Layout(Pattern::run(8).repeated(4, 16), 64).
class Layout final : public Counted {
 public:
  Layout(Pattern pattern, int64_t extent) : pattern_(std::move(pattern)), extent_(extent) {}

  const Pattern& pattern() const { return pattern_; }
  size_t size() const { return pattern_.size(); }
  int64_t extent() const { return extent_; }
  // The span of one element's data, from its address.
  int64_t true_lower_bound() const { return pattern_.low(); }
  int64_t true_extent() const { return pattern_.high() - pattern_.low(); }
  // One element's data is a single run, in order, from the true lower bound.
  bool is_one_run() const { return pattern_.node() == nullptr; }

  void pack(const void* base, size_t offset, std::span<std::byte> into) const;
  void unpack(void* base, size_t offset, std::span<const std::byte> from) const;
  // Runs that touch are visited as one.
  void walk(size_t offset, size_t bytes, RunVisitor& visitor) const;

 private:
  Pattern pattern_;
  int64_t extent_;
};

}  // namespace plumb
