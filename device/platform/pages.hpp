#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

// For memory that the kernel or a device is about to use: a bad buffer then faults here, in the
// process that gave it, as it would in a copy.
namespace plumb {

// Gives `touch` one byte in each page.
template <class Byte, class Touch>
void touch_each_page(std::span<Byte> memory, Touch touch) {
  constexpr size_t smallest_page = 4096;
  const auto start = reinterpret_cast<uintptr_t>(memory.data());
  for (size_t at = 0; at < memory.size(); at += smallest_page - (start + at) % smallest_page)
    touch(memory[at]);
}

inline void read_each_page(std::span<const std::byte> memory) {
  touch_each_page(
      memory, [](const volatile std::byte& byte) { [[maybe_unused]] const std::byte seen = byte; });
}

// Spoils the contents.
inline void write_each_page(std::span<std::byte> memory) {
  touch_each_page(memory, [](volatile std::byte& byte) { byte = std::byte{}; });
}

}  // namespace plumb
