#pragma once

#include "device/data/buffer.hpp"
#include "device/data/element.hpp"
#include "device/data/reduction.hpp"

namespace plumb::mpi {

// Every element's size divides this, so that pieces cut at its multiples split no element.
inline constexpr size_t whole_elements = 480;
// The most that is staged at once, and that is accumulated without letting others in.
inline constexpr size_t piece_bytes = 256 * whole_elements;
inline constexpr size_t largest_element = 32;

// What is done to the target's memory. It travels between processes as it is.
struct Action {
  enum Verb : uint8_t { put, get, accumulate, get_accumulate, compare_and_swap };

  Verb verb = put;
  Operator op = Operator::replace;
  Element element = Element::uint8;

  bool is_atomic() const { return verb >= accumulate; }
  bool fetches() const { return verb != put && verb != accumulate; }
  // For `bytes` of the target. A compare-and-swap's operand is the new value, then the expected.
  size_t operand_bytes(size_t bytes) const {
    if (verb == get || op == Operator::no_op) return 0;
    return verb == compare_and_swap ? 2 * bytes : bytes;
  }
};

// Where in the target's window an access falls.
struct Place {
  // Wide enough that no displacement and datatype can overflow it.
  struct Span {
    __int128_t low;
    __int128_t high;
  };

  // From the window's base, so an address in a dynamic window.
  int64_t offset = 0;
  size_t bytes = 0;
  // Null for a single run.
  const Layout* layout = nullptr;

  Span span() const { return layout ? scattered_span() : Span{offset, __int128_t{offset} + bytes}; }
  Buffer in(const void* base) const {
    std::byte* start = displace(base, offset);
    return layout ? Buffer(start, elements(), *layout).slice(0, bytes) : Buffer(start, bytes);
  }

 private:
  size_t elements() const { return (bytes - 1) / layout->size() + 1; }
  Span scattered_span() const;
};

// One communication call, checked, and of at least one byte.
struct Access {
  Action action;
  int target = 0;
  Place place;
  Buffer operand;
  Buffer result;
  // What the two buffers refer to, for a path that finishes after the call.
  const Layout* operand_layout = nullptr;
  const Layout* result_layout = nullptr;

  Buffer operand_piece(size_t offset, size_t bytes) const {
    return operand.slice(offset, action.operand_bytes(bytes));
  }
  Buffer result_piece(size_t offset, size_t bytes) const {
    return result.slice(offset, action.fetches() ? bytes : 0);
  }
};

// Does it to all of `target`, and tells whether it wrote there. The caller sees to atomicity.
bool perform(Action action, const Buffer& target, const Buffer& operand, const Buffer& result);

// Raises MPI_ERR_RMA_RANGE for a place in a dynamic window.
[[noreturn, gnu::cold]] void reject_unattached(int target, int64_t address);

}  // namespace plumb::mpi
