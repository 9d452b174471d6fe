#include "src/audit/report/sources.hpp"

#include <unistd.h>

#include <algorithm>
#include <thread>

#include "device/core/error.hpp"
#include "device/core/pool.hpp"
#include "device/platform/module.hpp"
#include "src/audit/report/stacks.hpp"

namespace plumb::audit {
namespace {

void find_sources(Sources& sources) {
  if (sources.empty() || access((library_folder() + "/" + symbols_module).c_str(), F_OK) != 0)
    return;
  try {
    const Module module(symbols_module);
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

}  // namespace

void add_sources(const std::vector<Stack*>& stacks) {
  Sources sources;
  for (const Stack* stack : stacks)
    for (const Frame& frame : *stack)
      if (!frame.is_python()) sources.try_emplace(frame, 1, frame);
  find_sources(sources);

  for (Stack* stack : stacks)
    for (const Frame& frame : std::exchange(*stack, {})) {
      if (frame.is_python())
        stack->push_back(frame);
      else
        stack->insert(stack->end(), sources[frame].begin(), sources[frame].end());
    }
}

std::vector<Group> with_sources(const Findings& findings) {
  std::vector<Group> groups(findings.groups().begin(), findings.groups().end());
  std::vector<Stack*> stacks;
  stacks.reserve(groups.size());
  for (Group& group : groups) stacks.push_back(&group.first.stack);
  add_sources(stacks);
  return groups;
}

std::vector<Group> for_reading(std::vector<Group> groups) {
  std::map<Subject, Tally> joined;
  for (auto& [subject, tally] : groups) {
    normalise(subject.stack);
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
