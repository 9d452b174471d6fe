#include "src/audit/stack/call_sites.hpp"

#include <unwind.h>

#include <algorithm>
#include <climits>
#include <cstdlib>

#include "device/core/pool.hpp"
#include "device/core/text.hpp"
#include "src/audit/report/stacks.hpp"
#include "src/audit/stack/loaded_module.hpp"
#include "src/events/application_call.hpp"

namespace plumb::audit {
namespace {

// Where the frame from `bottom` to `top` keeps its return address. x86-64 has it at the top, and
// AArch64 among the registers saved near the bottom.
const uintptr_t* find_in_frame(uintptr_t address, const uintptr_t* bottom, const uintptr_t* top) {
  constexpr ptrdiff_t searched = 256;
  if (!bottom || bottom >= top) return nullptr;
  if (top[-1] == address) return top - 1;
  const uintptr_t* end = bottom + std::min(top - bottom, searched);
  const uintptr_t* found = std::find(bottom, end, address);
  return found == end ? nullptr : found;
}

// Of this thread's calls, the outermost first: a callback may call again.
[[gnu::tls_model("initial-exec")]] constinit thread_local PythonStacks::Id python_stacks[4] = {};

PythonStacks::Id& python_stack_of_call() {
  size_t depth = 0;
  for (const ApplicationCall* call = ApplicationCall::current(); call && call->outer();
       call = call->outer())
    ++depth;
  return python_stacks[std::min(depth, std::size(python_stacks) - 1)];
}

}  // namespace

std::vector<CallSites::Return> CallSites::unwind(uintptr_t caller) {
  struct Walk {
    uintptr_t caller;
    // A memory checker objects to a look at other frames' words.
    bool may_search = !memory_is_checked();
    const uintptr_t* below = nullptr;
    std::vector<Return> returns;
  } walk{caller};
  const auto visit = [](_Unwind_Context* context, void* state) {
    Walk& walk = *static_cast<Walk*>(state);
    const uintptr_t address = _Unwind_GetIP(context);
    const auto* top = reinterpret_cast<const uintptr_t*>(_Unwind_GetCFA(context));
    const uintptr_t* bottom = std::exchange(walk.below, top);
    if (address == 0) return _URC_END_OF_STACK;
    if (address == walk.caller || !walk.returns.empty())
      walk.returns.push_back(
          {address, walk.may_search ? find_in_frame(address, bottom, top) : nullptr});
    return walk.returns.size() < most_frames ? _URC_NO_REASON : _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(visit, &walk);
  if (walk.returns.empty()) walk.returns.push_back({caller, nullptr});
  return std::move(walk.returns);
}

void CallSites::note_python() {
  const PythonStacks::Id stack = python_.current();
  python_stack_of_call() = stack;
}

CallSites::Id CallSites::current() {
  const Id machine = current_of_machine();
  const PythonStacks::Id whole = python_stack_of_call();
  if (whole == 0) return machine;
  if (const auto known = with_python_.find({machine, whole}); known != with_python_.end())
    return known->second;
  const PythonStacks::Id line = python_.innermost(whole);
  const PythonStacks::Id python = sites_.size() < most_sites ? whole : line;
  const auto [entry, is_new] = with_python_.try_emplace({machine, python}, sites_.size());
  if (is_new) {
    Site site = sites_[machine];
    site.python = python;
    site.innermost += uint64_t{line} << 36;
    sites_.push_back(std::move(site));
  }
  return entry->second;
}

CallSites::Id CallSites::current_of_machine() {
  const ApplicationCall* entry = ApplicationCall::current();
  if (!entry) return intern("MPI", {});
  const auto caller = reinterpret_cast<uintptr_t>(entry->caller);
  const auto depth = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  if (branches_.size() > most_branches) {
    branches_.resize(1);
    roots_.clear();
  }
  const uintptr_t call = caller + (reinterpret_cast<uintptr_t>(entry->name) << 20);
  uint32_t& root = roots_[depth ^ call * 0x9e3779b97f4a7c15];
  if (const std::optional<Id> known = recognise(root)) return *known;

  const std::vector<Return> returns = unwind(caller);
  const Id site = intern(entry->name, returns);
  remember(root, returns, site);
  return site;
}

// Innermost first: each frame that is still there vouches for the next one's memory.
std::optional<CallSites::Id> CallSites::recognise(uint32_t root) const {
  for (uint32_t index = root; index != 0;) {
    const Branch& branch = branches_[index];
    const bool is_there = *branch.frame.kept_at == branch.frame.address;
    if (is_there && branch.caller == 0) return branch.site;
    index = is_there ? branch.caller : branch.alternative;
  }
  return std::nullopt;
}

void CallSites::remember(uint32_t& root, const std::vector<Return>& returns, Id site) {
  for (const Return& frame : returns)
    if (!frame.kept_at) return;
  // So that `link` stays valid.
  if (branches_.capacity() < branches_.size() + most_frames)
    branches_.reserve(2 * branches_.size() + most_frames);
  uint32_t* link = &root;
  for (const Return& frame : returns) {
    while (*link != 0 && branches_[*link].frame != frame) link = &branches_[*link].alternative;
    if (*link == 0) {
      *link = static_cast<uint32_t>(branches_.size());
      branches_.push_back({frame, 0, 0, site});
    }
    link = &branches_[*link].caller;
  }
}

CallSites::Id CallSites::intern(const char* call, const std::vector<Return>& returns) {
  decltype(ids_)::key_type key(call, {});
  for (const Return& frame : returns) key.second.push_back(frame.address);
  if (sites_.size() >= most_sites && !returns.empty() && !ids_.contains(key)) key.second.resize(1);
  if (const auto known = ids_.find(key); known != ids_.end()) return known->second;

  // Modules are looked up now, because one may be unloaded before the report.
  Site site{call};
  for (const uintptr_t address : key.second) {
    const KnownModule* module = module_at(address);
    if (!module || is_in_plumb(module->path)) continue;
    if (site.places.empty()) site.innermost = address;
    site.places.push_back({module, address - 1 - module->bias});
  }
  sites_.push_back(std::move(site));
  return ids_[std::move(key)] = static_cast<Id>(sites_.size() - 1);
}

const CallSites::KnownModule* CallSites::module_at(uintptr_t address) {
  const std::optional<LoadedModule> loaded = LoadedModule::at(address);
  if (!loaded) return nullptr;
  for (const KnownModule& module : modules_)
    if (module.bias == loaded->bias && module.loaded_as == loaded->path) return &module;
  char resolved[PATH_MAX];
  modules_.push_back({loaded->bias, loaded->path,
                      realpath(loaded->path, resolved) ? resolved : loaded->path,
                      hexadecimal(loaded->build_id.data(), loaded->build_id.size())});
  return &modules_.back();
}

Stack CallSites::stack(Id id) const {
  Stack stack;
  for (const Place& place : sites_[id].places)
    stack.push_back({place.module->path, place.module->build_id, place.offset});
  return application_stack(std::move(stack), python_.stack(sites_[id].python));
}

}  // namespace plumb::audit
