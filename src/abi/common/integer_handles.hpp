#pragma once

#include <array>

#include "src/abi/common/description.hpp"
#include "src/mpi/base/handles.hpp"

namespace plumb::mpi {
// With its bound, which a constant expression needs.
extern Slot predefined_slots[std::size(predefined_kinds)];
}  // namespace plumb::mpi

// Handles that are numbers, for an ABI that has defined CHandle and `dynamic_base`. A predefined
// one is looked up; any other is its slot's index plus its kind's base. No value is used as an
// address, so a forged one is harmless.
namespace plumb::abi {

struct KnownHandle {
  Kind kind;
  int32_t index;
  uint32_t number;
};

inline constexpr KnownHandle known_handles[] = {
#define PLUMB_ROW(kind, constant, number) {kind, mpi::constant.index, number},
    PLUMB_PREDEFINED_HANDLES(PLUMB_ROW)
#undef PLUMB_ROW
};

inline constexpr auto numbers_by_index = [] {
  std::array<uint32_t, std::size(mpi::predefined_kinds)> table{};
  for (const KnownHandle& known : known_handles) table[known.index] = known.number;
  return table;
}();

// One kind's predefined handles, by the low bits of their numbers. Of two that share a place the
// later has it, and the other is searched for.
template <Kind kind>
inline constexpr auto known_by_low_bits = [] {
  struct Entry {
    uint64_t number;
    mpi::Slot* slot;
  };
  std::array<Entry, kind == Kind::datatype ? 256 : kind == Kind::op ? 32 : 4> table{};
  constexpr int32_t null = mpi::null_handle<kind>.index;
  for (Entry& entry : table) entry = {numbers_by_index[null], mpi::predefined_slots + null};
  // Not MPICH's pairs, whose numbers would crowd out its commonest types.
  for (const KnownHandle& known : known_handles)
    if (known.kind == kind && known.number >> 31 == 0)
      table[known.number % table.size()] = {known.number, mpi::predefined_slots + known.index};
  return table;
}();

// What a number that is no handle stands for.
inline constinit mpi::Slot forged_slot;

[[gnu::cold, gnu::noinline, gnu::pure]] inline mpi::Slot* search_known(Kind kind, uint64_t number) {
  for (const KnownHandle& known : known_handles)
    if (known.kind == kind && known.number == number) return &mpi::predefined_slots[known.index];
  return &forged_slot;
}

// Spares the core its test for a null pointer.
template <Kind kind>
mpi::Handle<kind> surely(mpi::Slot* slot) {
  if (!slot) __builtin_unreachable();
  return {slot};
}

template <Kind kind>
mpi::Handle<kind> to_core(CHandle<kind> handle) {
  const auto number = static_cast<std::make_unsigned_t<CHandle<kind>>>(handle);
  // A live request is never predefined.
  if constexpr (kind != Kind::request) {
    const auto& known = known_by_low_bits<kind>[number % known_by_low_bits<kind>.size()];
    if (static_cast<decltype(number)>(known.number) == number) [[likely]] {
      // Spares the core its test of the kind.
      if (known.slot->mark != mpi::Slot::mark_of(kind)) __builtin_unreachable();
      return surely<kind>(known.slot);
    }
  }
  mpi::Slot* slot = mpi::Handles::find(number - dynamic_base(kind));
  return surely<kind>(slot ? slot : search_known(kind, number));
}

inline uint32_t handle_number(Kind kind, const mpi::Slot& slot) {
  return slot.is_predefined() ? numbers_by_index[slot.index] : dynamic_base(kind) + slot.index;
}

template <Kind kind>
CHandle<kind> from_core(mpi::Handle<kind> handle) {
  return static_cast<CHandle<kind>>(handle_number(kind, *handle.slot));
}

template <Kind kind>
int to_integer(CHandle<kind> handle) {
  return static_cast<int>(handle);
}

template <Kind kind>
CHandle<kind> from_integer(int handle) {
  return handle;
}

inline constexpr auto null_request =
    static_cast<CHandle<Kind::request>>(numbers_by_index[mpi::MPI_REQUEST_NULL.index]);

inline uintptr_t c_handle(const mpi::Slot& slot) {
  return handle_number(static_cast<Kind>(slot.mark), slot);
}

inline int fortran_handle(const mpi::Slot& slot) { return static_cast<int>(c_handle(slot)); }

}  // namespace plumb::abi
