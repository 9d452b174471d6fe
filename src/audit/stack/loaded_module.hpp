#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace plumb::audit {

// The program or a library, as this process has it in memory.
struct LoadedModule {
  // It allocates nothing, so that a signal handler may call it.
  static std::optional<LoadedModule> at(uintptr_t address);

  // What was added to the addresses in its file.
  uintptr_t bias;
  // Perhaps relative, or a link.
  const char* path;
  std::span<const unsigned char> build_id;
};

}  // namespace plumb::audit
