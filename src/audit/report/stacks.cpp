#include "src/audit/report/stacks.hpp"

#include <algorithm>

#include "device/core/text.hpp"

namespace plumb::audit {
namespace {

bool is_in_interpreter(const Frame& frame) {
  const std::string_view name = base_name(frame.module);
  return !frame.is_python() && (name.starts_with("python") || name.starts_with("libpython"));
}

bool is_installed(std::string_view path) {
  for (const std::string_view start : {"/usr/include/", "/usr/lib", "/lib/", "/lib64/", "<"})
    if (path.starts_with(start)) return true;
  for (const std::string_view part :
       {"/site-packages/", "/dist-packages/", "/lib/python3", "/include/boost/", "/share/plumb/"})
    if (path.find(part) != std::string_view::npos) return true;
  return false;
}

// Of each run of frames that are not the user's, the one that the user called. Of the first run,
// also the one that made the call.
std::vector<bool> frames_that_matter(const Stack& stack) {
  const size_t first_own = std::ranges::find_if(stack, is_users) - stack.begin();
  std::vector<bool> matters(stack.size(), first_own == stack.size());
  for (size_t index = first_own; index < stack.size(); ++index) {
    if (!is_users(stack[index])) continue;
    matters[index] = true;
    if (index > 0) matters[index - 1] = true;
  }
  if (!stack.empty() && !is_in_c_library(stack[0])) matters[0] = true;
  return matters;
}

}  // namespace

bool is_in_plumb(std::string_view module) {
  for (const std::string_view start :
       {"libmpi.so", "libmpi_abi.so", "libmpi_cxx.so", "libmpi_mpifh.so", "libmpi_usempi",
        "libmpifort.so", "libmpicxx.so", "libmpich", "libplumb.so", "libplumb_core.so",
        "libplumb_mpi.so", "plumb_ofi.so", "plumb_pmix.so"})
    if (base_name(module).starts_with(start)) return true;
  return false;
}

bool is_in_c_library(const Frame& frame) {
  const std::string_view name = base_name(frame.module);
  return name.starts_with("libc.so") || name.starts_with("libc-2.");
}

bool is_scaffolding(const Frame& frame) {
  const std::string suffix = lower_case(frame.file.substr(frame.file.rfind('.') + 1));
  return frame.function.starts_with("MPI::") || base_name(frame.module).starts_with("libstdc++") ||
         frame.file.find("/include/c++/") != std::string::npos ||
         frame.module.find("/mpi4py/MPI.") != std::string::npos ||
         (frame.function == "main" && suffix.starts_with('f'));
}

bool is_users(const Frame& frame) {
  return frame.line > 0 && !is_installed(frame.file) && !is_installed(frame.module);
}

Stack application_stack(Stack machine, const Stack& python) {
  std::erase_if(machine, [](const Frame& frame) { return is_in_plumb(frame.module); });
  // The program's `_start` calls the C library, which calls `main`.
  if (machine.size() > 2 && is_in_c_library(machine.end()[-2])) machine.pop_back();
  while (machine.size() > 1 && is_in_c_library(machine.back())) machine.pop_back();
  auto place = std::ranges::find_if(machine, is_in_interpreter);
  // A program that holds the interpreter itself: only the extension's frames are known to be inner.
  if (place == machine.end() && !machine.empty())
    place = std::ranges::find_if(
        machine, [&](const Frame& frame) { return frame.module != machine[0].module; });
  machine.insert(place, python.begin(), python.end());
  return machine;
}

Stack line_of(const Stack& stack) {
  const auto python = std::ranges::find_if(stack, &Frame::is_python);
  if (stack.empty()) return {};
  return {python != stack.end() ? *python : stack[0]};
}

void normalise(Stack& stack) {
  if (std::ranges::any_of(stack, &Frame::is_python)) {
    // The interpreter takes different paths for one line, as it warms up.
    stack.erase(std::ranges::find_if(stack, is_in_interpreter), stack.end());
  } else {
    const auto main = std::ranges::find(stack, "main", &Frame::function);
    if (main != stack.end()) stack.erase(main + 1, stack.end());
  }
  if (!std::ranges::all_of(stack, is_scaffolding)) std::erase_if(stack, is_scaffolding);
  for (Frame& frame : stack) {
    frame.build_id.clear();
    frame.is_inlined = false;
    if (frame.line > 0) frame.offset = 0;
  }
  // So that the depth of a recursion makes no difference.
  stack.erase(std::unique(stack.begin(), stack.end()), stack.end());
}

std::vector<const Frame*> folded(const Stack& stack, std::span<const Stack* const> others) {
  constexpr size_t inner_shown = 5;
  const std::vector<bool> matters = frames_that_matter(stack);
  std::vector<bool> parts(stack.size() + 1);
  for (const Stack* other : others) {
    const size_t shared = std::ranges::mismatch(stack, *other).in1 - stack.begin();
    if (shared > 0) parts[shared] = true;
  }
  const auto count = static_cast<size_t>(std::ranges::count(matters, true));
  std::vector<const Frame*> shown;
  for (size_t index = 0, passed = 0; index < stack.size(); ++index) {
    passed += matters[index] ? 1 : 0;
    const bool has_room = passed <= inner_shown || passed == count || count <= inner_shown + 2;
    if (parts[index] || (matters[index] && has_room))
      shown.push_back(&stack[index]);
    else if (matters[index] && shown.back())
      shown.push_back(nullptr);
  }
  return shown;
}

}  // namespace plumb::audit
