#pragma once

#include <climits>

#include "src/mpi/base/kind.hpp"

// This folder is what all chapters stand on: objects, handles, arguments and failures. The core's
// handles and constants have the standard's names, in mpi/constants.hpp, and the values of no ABI.
namespace plumb::mpi {

class Object;

// What a handle points at. Slots stay mapped, so that a freed handle can be recognised.
struct Slot {
  static constexpr uint32_t mark_of(Kind kind) { return 0x504c4d00 | static_cast<uint32_t>(kind); }
  // Every ABI keeps its predefined integer handles and keys below this, or far above.
  static constexpr int32_t first_dynamic = 4096;
  // An integer handle of MPICH's has 26 bits to spare.
  static constexpr int32_t index_limit = 1 << 26;

  bool is_predefined() const { return index < first_dynamic; }

  uint32_t mark = 0;
  int32_t index = 0;
  Object* object = nullptr;  // null unless the handle may be used
  uint32_t holds = 0;        // times that the application has still to free it
  uint32_t site = 0;         // the observer's own
  uint32_t borrows = 0;
  uint32_t shard = 0;  // whose lock guards it
  union {
    Slot* next_free = nullptr;
    // Of a predefined slot: a copy that a front keeps at an address of its own, or null.
    Slot* mirror;
  };
};

extern Slot predefined_slots[];

// Unchecked: until it is resolved it may hold anything, and so is not read.
template <Kind kind>
struct Handle {
  // Null unless it names a live object of its kind.
  Object* object() const {
    return slot && slot->mark == Slot::mark_of(kind) ? slot->object : nullptr;
  }
  bool operator==(const Handle& other) const = default;

  Slot* slot = nullptr;
};

template <Kind kind>
struct Predefined {
  Slot& slot() const { return predefined_slots[index]; }
  operator Handle<kind>() const { return {&slot()}; }
  friend bool operator==(Handle<kind> handle, Predefined known) {
    return handle.slot == known.slot().mirror || handle.slot == &known.slot();
  }

  int32_t index;
};

template <Kind kind>
inline constexpr Predefined<kind> null_handle = nullptr;

// An array of handles in a front's own form, which is used where it lies.
template <Kind kind>
struct HandleList {
  struct Access {
    Handle<kind> (*get)(const void* first, size_t index);
    void (*set)(void* first, size_t index, Handle<kind> handle);
  };

  Handle<kind> operator[](size_t index) const { return access->get(first, index); }
  void set(size_t index, Handle<kind> handle) const {
    access->set(const_cast<void*>(first), index, handle);
  }
  explicit operator bool() const { return first != nullptr; }

  const void* first = nullptr;
  const Access* access = nullptr;
};

using CommHandle = Handle<Kind::communicator>;
using GroupHandle = Handle<Kind::group>;
using DatatypeHandle = Handle<Kind::datatype>;
using OpHandle = Handle<Kind::op>;
using RequestHandle = Handle<Kind::request>;
using MessageHandle = Handle<Kind::message>;
using InfoHandle = Handle<Kind::info>;
using ErrhandlerHandle = Handle<Kind::error_handler>;
using FileHandle = Handle<Kind::file>;
using WinHandle = Handle<Kind::window>;
using SessionHandle = Handle<Kind::session>;
using DatatypeList = HandleList<Kind::datatype>;
// Any of MPI_T's.
using ToolHandle = void*;

// The core's constants count up from here, where no argument has a meaning. So a front passes on a
// value that it does not know as it is, and an error message shows what the application gave.
inline constexpr int first_constant = INT_MIN + 0x504c0;

// The constants that one argument may take, by their places among all.
struct ConstantSet {
  int first;
  int count;
};

}  // namespace plumb::mpi
