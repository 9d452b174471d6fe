#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace plumb::audit {

inline constexpr std::string_view python_module = "python";

// A call in the application. It names a place in a file rather than an address, so it is the same
// on every rank and host.
struct Frame {
  // The program's or library's path, or `python_module`.
  std::string module;
  std::string build_id;
  // An address within the calling instruction, as addr2line takes it.
  uint64_t offset = 0;

  // Python tells these at once. The rest are filled in by whoever prints, as far as the module
  // tells.
  std::string function;
  std::string file;
  int line = 0;
  // It shares its machine frame with the next.
  bool is_inlined = false;

  bool is_python() const { return module == python_module; }

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 sees the compiler's own `!= 0`.
  auto operator<=>(const Frame&) const = default;
};

// Innermost first.
using Stack = std::vector<Frame>;
// Of the machine's, and of Python's.
inline constexpr size_t most_frames = 128;

// For each frame, the calls in the source that it stands for: several where some were inlined.
using Sources = std::map<Frame, Stack>;
// What plumb_symbols.so exports as `plumb_find_sources`. It leaves alone what it cannot find.
using FindSources = void(Sources& sources);
// And as `plumb_read_stack`. It stops a thread of another process for a moment, and returns 0 or an
// errno.
using ReadStack = int(int process, int thread, Stack& stack);

inline std::string_view base_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

}  // namespace plumb::audit
