// Turns addresses into source lines.

#include <cxxabi.h>
#include <dwarf.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "src/audit/report/frame.hpp"
#include "src/audit/symbols/files.hpp"

namespace plumb::audit {
namespace {

struct Free {
  void operator()(void* block) const { std::free(block); }
};

// "ns::f(int) const [clone .cold]" becomes "ns::f".
std::string plain_name(const char* symbol) {
  std::string bare(symbol, std::strcspn(symbol, ".@"));
  if (!bare.starts_with("_Z")) return bare;
  const std::unique_ptr<char, Free> demangled(
      abi::__cxa_demangle(bare.c_str(), nullptr, nullptr, nullptr));
  if (!demangled) return bare;
  const std::string name = demangled.get();
  int depth = 0;
  for (size_t at = name.rfind(')') + 1; at-- > 0;) {
    depth += (name[at] == ')') - (name[at] == '(');
    if (depth == 0) return name.substr(0, at);
  }
  return demangled.get();
}

const char* text_attribute(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  return dwarf_formstring(dwarf_attr_integrate(&entry, name, &attribute));
}

Dwarf_Word number_attribute(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  return dwarf_formudata(dwarf_attr(&entry, name, &attribute), &value) == 0 ? value : 0;
}

std::string function_name(Dwarf_Die& function) {
  const char* linkage = text_attribute(function, DW_AT_linkage_name);
  if (linkage && std::string_view(linkage).starts_with("_Z")) return plain_name(linkage);
  const char* name = text_attribute(function, DW_AT_name);
  return name ? name : "";
}

std::string full_path(Dwarf_Die& unit, const char* file) {
  if (!file) return "";
  const char* folder = text_attribute(unit, DW_AT_comp_dir);
  return file[0] != '/' && folder && folder[0] == '/' ? std::string(folder) + "/" + file : file;
}

bool find_unit(Dwarf* dwarf, Dwarf_Addr address, Dwarf_Die& unit) {
  if (dwarf_addrdie(dwarf, address, &unit)) return true;
  // Clang writes no index of addresses.
  for (Dwarf_CU* at = nullptr;
       dwarf_get_units(dwarf, at, &at, nullptr, nullptr, &unit, nullptr) == 0;)
    if (dwarf_haspc(&unit, address) > 0) return true;
  return false;
}

// The function that holds `address`, then each call inlined there. A lambda's or a Fortran
// procedure's entry may lie inside one that does not hold the address.
bool find_functions(Dwarf_Die& parent, Dwarf_Addr address, std::vector<Dwarf_Die>& functions) {
  Dwarf_Die entry;
  if (dwarf_child(&parent, &entry) != 0) return false;
  do {
    const int tag = dwarf_tag(&entry);
    const bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
    if (is_function && dwarf_haspc(&entry, address) > 0) {
      functions.push_back(entry);
      find_functions(entry, address, functions);
      return true;
    }
    if (find_functions(entry, address, functions)) return true;
  } while (dwarf_siblingof(&entry, &entry) == 0);
  return false;
}

// A frame, and the best symbol so far that holds its address.
struct Wanted {
  Sources::value_type* source;
  const char* symbol = nullptr;
  // The nearest start, and then the strongest binding.
  std::pair<GElf_Addr, int> merit{};

  uint64_t offset() const { return source->first.offset; }
};

// In one pass over the table, which libdw would make for each address. They are in ascending order.
void find_symbols(Dwfl_Module* module, std::vector<Wanted>& frames) {
  const int count = dwfl_module_getsymtab(module);
  for (int index = 1; index < count; ++index) {
    GElf_Sym symbol;
    GElf_Addr start = 0;
    GElf_Word section = SHN_UNDEF;
    const char* name =
        dwfl_module_getsym_info(module, index, &symbol, &start, &section, nullptr, nullptr);
    if (!name || !*name || section == SHN_UNDEF || GELF_ST_TYPE(symbol.st_info) == STT_TLS)
      continue;
    const int binding = GELF_ST_BIND(symbol.st_info);
    const std::pair merit(start, binding == STB_GLOBAL ? 3 : binding == STB_WEAK ? 2 : 1);
    for (auto frame = std::ranges::lower_bound(frames, start, {}, &Wanted::offset);
         frame != frames.end() && frame->offset() - start < symbol.st_size; ++frame)
      if (merit > frame->merit) *frame = {frame->source, name, merit};
  }
}

Stack source_of(Dwfl_Module* module, Frame frame, const char* symbol) {
  if (symbol) frame.function = plain_name(symbol);
  Dwarf_Addr bias = 0;
  Dwarf* dwarf = dwfl_module_getdwarf(module, &bias);
  const Dwarf_Addr address = frame.offset - bias;
  Dwarf_Die unit;
  if (!dwarf || !find_unit(dwarf, address, unit)) return {frame};
  Dwarf_Line* line = dwarf_getsrc_die(&unit, address);
  const char* file = dwarf_linesrc(line, nullptr, nullptr);
  if (!file || dwarf_lineno(line, &frame.line) != 0) return {frame};
  frame.file = full_path(unit, file);

  std::vector<Dwarf_Die> functions;
  find_functions(unit, address, functions);
  Dwarf_Files* files = nullptr;
  dwarf_getsrcfiles(&unit, &files, nullptr);
  const std::string symbol_name = frame.function;
  Stack stack;
  for (; functions.size() > 1; functions.pop_back()) {
    frame.function = function_name(functions.back());
    stack.emplace_back(frame).is_inlined = true;
    file =
        dwarf_filesrc(files, number_attribute(functions.back(), DW_AT_call_file), nullptr, nullptr);
    frame.file = full_path(unit, file);
    frame.line = file ? static_cast<int>(number_attribute(functions.back(), DW_AT_call_line)) : 0;
  }
  frame.function = functions.empty() ? "" : function_name(functions.back());
  // A C++ function that is local to its file has its scope only in the symbol table.
  if (frame.function.empty() || symbol_name.ends_with("::" + frame.function))
    frame.function = symbol_name;
  stack.push_back(frame);
  return stack;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] void plumb_find_sources(Sources& sources) {
  static const Dwfl_Callbacks callbacks{.find_debuginfo = find_debug_file};
  for (auto next = sources.begin(); next != sources.end();) {
    const Frame& first = next->first;
    std::vector<Wanted> frames;
    for (; next != sources.end() && next->first.module == first.module &&
           next->first.build_id == first.build_id;
         ++next)
      frames.push_back({&*next});
    const DwflSession session(dwfl_begin(&callbacks), &dwfl_end);
    Dwfl_Module* module = dwfl_report_elf(session.get(), "", first.module.c_str(), -1, 0, true);
    dwfl_report_end(session.get(), nullptr, nullptr);
    // The file may have been rebuilt while the job ran, or another host may have a different one.
    if (!module || (!first.build_id.empty() && build_id_of(module) != first.build_id)) continue;
    find_symbols(module, frames);
    for (const Wanted& frame : frames)
      frame.source->second = source_of(module, frame.source->first, frame.symbol);
  }
}

}  // namespace plumb::audit
