#pragma once

#include <cstddef>

namespace plumb {

// From this size on, the C library may copy with an instruction that is slow on some processors.
inline constexpr size_t least_bulk_copy = 2048;

// As memcpy, for at least `least_bulk_copy` bytes. `skips_cache` is for a part of a buffer that is
// too large for the caches, which it would be no use to bring them into.
void bulk_copy(std::byte* to, const std::byte* from, size_t bytes, bool skips_cache);

#if defined(__x86_64__)
// As memcpy, with one kind of instruction whatever the size.
void copy_by_stores(std::byte* to, const std::byte* from, size_t bytes);
inline void copy_by_string_move(std::byte* to, const std::byte* from, size_t bytes) {
  asm volatile("rep movsb" : "+S"(from), "+D"(to), "+c"(bytes) : : "memory");
}
// As memcpy, but whole cache lines go straight to memory. Unlike all other stores on x86, these may
// pass later ones, until `settle_copies_past_cache`.
void copy_past_cache(std::byte* to, const std::byte* from, size_t bytes);
void settle_copies_past_cache();
#endif

}  // namespace plumb
