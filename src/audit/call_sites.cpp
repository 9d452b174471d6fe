#include "src/audit/call_sites.hpp"

#include <link.h>
#include <unwind.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <span>

#include "device/core/pool.hpp"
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

std::string loaded_build_id(const dl_phdr_info& module) {
  for (const ElfW(Phdr) & segment : std::span(module.dlpi_phdr, module.dlpi_phnum)) {
    if (segment.p_type != PT_NOTE) continue;
    const auto* notes = reinterpret_cast<const unsigned char*>(module.dlpi_addr + segment.p_vaddr);
    const size_t alignment = segment.p_align == 8 ? 8 : 4;
    const auto aligned = [&](size_t at) { return (at + alignment - 1) / alignment * alignment; };
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment.p_memsz;) {
      ElfW(Nhdr) note;
      std::memcpy(&note, notes + at, sizeof note);
      const size_t content = aligned(at + sizeof note + note.n_namesz);
      if (content + note.n_descsz > segment.p_memsz) break;
      if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == 4 &&
          std::memcmp(notes + at + sizeof note, "GNU", 4) == 0)
        return hexadecimal(notes + content, note.n_descsz);
      at = aligned(content + note.n_descsz);
    }
  }
  return {};
}

bool find_loaded(uintptr_t address, dl_phdr_info& found) {
  found.dlpi_addr = address;
  const auto visit = [](dl_phdr_info* module, size_t, void* state) {
    auto& result = *static_cast<dl_phdr_info*>(state);
    for (const ElfW(Phdr) & segment : std::span(module->dlpi_phdr, module->dlpi_phnum))
      if (segment.p_type == PT_LOAD &&
          result.dlpi_addr - module->dlpi_addr - segment.p_vaddr < segment.p_memsz) {
        result = {module->dlpi_addr, module->dlpi_name, module->dlpi_phdr, module->dlpi_phnum};
        return 1;
      }
    return 0;
  };
  return dl_iterate_phdr(visit, &found) != 0;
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
  walk.returns.reserve(deepest);
  const auto visit = [](_Unwind_Context* context, void* state) {
    Walk& walk = *static_cast<Walk*>(state);
    const uintptr_t address = _Unwind_GetIP(context);
    const auto* top = reinterpret_cast<const uintptr_t*>(_Unwind_GetCFA(context));
    const uintptr_t* bottom = std::exchange(walk.below, top);
    if (address == 0) return _URC_END_OF_STACK;
    if (address == walk.caller || !walk.returns.empty())
      walk.returns.push_back(
          {address, walk.may_search ? find_in_frame(address, bottom, top) : nullptr});
    return walk.returns.size() < deepest ? _URC_NO_REASON : _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(visit, &walk);
  if (walk.returns.empty()) walk.returns.push_back({caller, nullptr});
  return std::move(walk.returns);
}

CallSites::Id CallSites::current() {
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
  if (branches_.capacity() < branches_.size() + deepest)
    branches_.reserve(2 * branches_.size() + deepest);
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
    const LoadedModule* module = module_at(address);
    if (!module) continue;
    const std::string_view name = base_name(module->loaded_as);
    if (name.starts_with("libmpi.so") || name.starts_with("libmpi_") ||
        name.starts_with("libplumb.so") || name.starts_with("libplumb_core.so"))
      continue;
    if (name.starts_with("libc.so")) break;
    if (site.places.empty()) site.innermost = address;
    site.places.push_back({module, address - 1 - module->bias});
  }
  sites_.push_back(std::move(site));
  return ids_[std::move(key)] = static_cast<Id>(sites_.size() - 1);
}

const CallSites::LoadedModule* CallSites::module_at(uintptr_t address) {
  dl_phdr_info loaded{};
  if (!find_loaded(address, loaded)) return nullptr;
  for (const LoadedModule& module : modules_)
    if (module.bias == loaded.dlpi_addr && module.loaded_as == loaded.dlpi_name) return &module;
  const char* path = loaded.dlpi_name[0] == '\0' ? "/proc/self/exe" : loaded.dlpi_name;
  char resolved[PATH_MAX];
  if (realpath(path, resolved)) path = resolved;
  modules_.push_back({loaded.dlpi_addr, loaded.dlpi_name, path, loaded_build_id(loaded)});
  return &modules_.back();
}

Stack CallSites::stack(Id id) const {
  Stack stack;
  for (const Place& place : sites_[id].places)
    stack.push_back({place.module->path, place.module->build_id, place.offset});
  return stack;
}

}  // namespace plumb::audit
