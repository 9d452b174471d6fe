#include "src/audit/symbols/files.hpp"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include "device/core/text.hpp"
#include "src/audit/report/frame.hpp"

namespace plumb::audit {
namespace {

// By the build ID where there is one, and else by the checksum in the link to it.
bool is_of_build(int descriptor, const std::string& build_id, GElf_Word checksum) {
  const std::unique_ptr<Elf, decltype(&elf_end)> elf(
      elf_begin(descriptor, ELF_C_READ_MMAP, nullptr), &elf_end);
  if (!elf) return false;
  const void* bits = nullptr;
  if (const ssize_t length = dwelf_elf_gnu_build_id(elf.get(), &bits);
      length > 0 && !build_id.empty())
    return hexadecimal(static_cast<const unsigned char*>(bits), length) == build_id;
  size_t size = 0;
  const char* bytes = elf_rawfile(elf.get(), &size);
  return bytes && crc32_z(0, reinterpret_cast<const Bytef*>(bytes), size) == checksum;
}

}  // namespace

std::string build_id_of(Dwfl_Module* module) {
  const unsigned char* bits = nullptr;
  GElf_Addr address = 0;
  const int length = dwfl_module_build_id(module, &bits, &address);
  return length > 0 ? hexadecimal(bits, length) : "";
}

int find_debug_file(Dwfl_Module* module, void** /*user*/, const char* /*name*/, Dwarf_Addr /*base*/,
                    const char* file, const char* link, GElf_Word checksum, char** /*found*/) {
  // A link without a checksum names dwz's shared file, which libdw then finds by itself.
  if (link && checksum == 0) return -1;
  std::vector<std::string> paths;
  const std::string id = build_id_of(module);
  if (!id.empty())
    paths.push_back("/usr/lib/debug/.build-id/" + id.substr(0, 2) + "/" + id.substr(2) + ".debug");
  if (link && file) {
    const std::string folder(file, std::string_view(file).rfind('/') + 1);
    for (const std::string& place : {folder + ".debug/", "/usr/lib/debug" + folder, folder})
      paths.push_back(place + link);
  }
  for (const std::string& path : paths) {
    const int descriptor =
        path == (file ? file : "") ? -1 : open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) continue;
    if (is_of_build(descriptor, id, checksum)) return descriptor;
    close(descriptor);
  }
  return -1;
}

}  // namespace plumb::audit
