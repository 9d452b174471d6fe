#include "src/audit/report/sources.hpp"

#include <unistd.h>

#include <algorithm>
#include <thread>

#include "device/core/error.hpp"
#include "device/core/pool.hpp"
#include "device/core/text.hpp"
#include "device/platform/module.hpp"

namespace plumb::audit {
namespace {

constexpr size_t frames_shown = 4;

void find_sources(Sources& sources) {
  constexpr const char* file_name = "plumb_symbols.so";
  if (sources.empty() || access((library_folder() + "/" + file_name).c_str(), F_OK) != 0) return;
  try {
    const Module module(file_name);
    FindSources* const find = module.function<FindSources>("plumb_find_sources");
    // glibc keeps libdw's thread-local blocks for as long as their thread. Other runs start no
    // thread, which would make every later MPI call take the lock.
    if (memory_is_checked())
      std::thread([&] { find(sources); }).join();
    else
      find(sources);
  } catch (const std::exception& error) {
    fmt::print(stderr, "plumb: source lines are missing below: {}\n", error.what());
  }
}

bool has_line(const Frame& frame) { return frame.line > 0; }

// The C++ library, MPI's inline C++ bindings, and the `main` that a Fortran compiler writes.
bool is_scaffolding(const Frame& frame) {
  const std::string suffix = lower_case(frame.file.substr(frame.file.rfind('.') + 1));
  return frame.function.starts_with("MPI::") || base_name(frame.module).starts_with("libstdc++") ||
         frame.file.find("/include/c++/") != std::string::npos ||
         (frame.function == "main" && suffix.starts_with('f'));
}

void shorten(Stack& stack) {
  const auto outermost = std::find_if(stack.begin(), stack.end(),
                                      [](const Frame& frame) { return frame.function == "main"; });
  if (outermost != stack.end()) stack.erase(outermost + 1, stack.end());
  if (!std::all_of(stack.begin(), stack.end(), is_scaffolding))
    std::erase_if(stack, is_scaffolding);

  // Where a library without debug information made the call, the user's own line matters most.
  const auto own = std::find_if(stack.begin(), stack.end(), has_line);
  if (own != stack.end() && own - stack.begin() > 2) stack.erase(stack.begin() + 1, own - 1);
  if (stack.size() > frames_shown) stack.resize(frames_shown);

  for (Frame& frame : stack) {
    frame.build_id.clear();
    if (has_line(frame)) frame.offset = 0;
  }
}

}  // namespace

std::vector<Group> with_sources(const Findings& findings) {
  Sources sources;
  for (const auto& group : findings.groups())
    for (const Frame& frame : group.first.stack) sources.try_emplace(frame, 1, frame);
  find_sources(sources);

  std::vector<Group> groups(findings.groups().begin(), findings.groups().end());
  for (Group& group : groups) {
    Stack stack;
    for (const Frame& frame : group.first.stack)
      stack.insert(stack.end(), sources[frame].begin(), sources[frame].end());
    group.first.stack = std::move(stack);
  }
  return groups;
}

std::vector<Group> for_reading(std::vector<Group> groups) {
  std::map<Subject, Tally> joined;
  for (auto& [subject, tally] : groups) {
    shorten(subject.stack);
    joined[subject].add(tally);
  }
  groups.assign(joined.begin(), joined.end());
  std::stable_sort(groups.begin(), groups.end(), [](const Group& a, const Group& b) {
    if (a.second.count != b.second.count) return a.second.count > b.second.count;
    return a.second.ranks.runs().front().first < b.second.ranks.runs().front().first;
  });
  return groups;
}

}  // namespace plumb::audit
