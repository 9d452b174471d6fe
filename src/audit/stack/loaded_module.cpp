#include "src/audit/stack/loaded_module.hpp"

#include <link.h>

#include <cstring>

namespace plumb::audit {
namespace {

std::span<const unsigned char> loaded_build_id(const dl_phdr_info& module) {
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
        return {notes + content, note.n_descsz};
      at = aligned(content + note.n_descsz);
    }
  }
  return {};
}

}  // namespace

std::optional<LoadedModule> LoadedModule::at(uintptr_t address) {
  struct Search {
    uintptr_t address;
    std::optional<LoadedModule> found;
  } search{address};
  const auto visit = [](dl_phdr_info* module, size_t, void* state) {
    Search& search = *static_cast<Search*>(state);
    for (const ElfW(Phdr) & segment : std::span(module->dlpi_phdr, module->dlpi_phnum))
      if (segment.p_type == PT_LOAD &&
          search.address - module->dlpi_addr - segment.p_vaddr < segment.p_memsz) {
        search.found = {module->dlpi_addr,
                        module->dlpi_name[0] == '\0' ? "/proc/self/exe" : module->dlpi_name,
                        loaded_build_id(*module)};
        return 1;
      }
    return 0;
  };
  dl_iterate_phdr(visit, &search);
  return search.found;
}

}  // namespace plumb::audit
