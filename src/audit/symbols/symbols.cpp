// Turns addresses into source lines.

#include <cxxabi.h>
#include <dwarf.h>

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

Stack source_of(Dwfl_Module* module, Frame frame) {
  GElf_Off within = 0;
  GElf_Sym symbol;
  const char* name =
      dwfl_module_addrinfo(module, frame.offset, &within, &symbol, nullptr, nullptr, nullptr);
  if (name && within < symbol.st_size) frame.function = plain_name(name);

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
  DwflSession session(nullptr, &dwfl_end);
  Dwfl_Module* module = nullptr;
  const Frame* opened = nullptr;
  for (auto& [frame, stack] : sources) {
    if (!opened || opened->module != frame.module || opened->build_id != frame.build_id) {
      opened = &frame;
      session.reset(dwfl_begin(&callbacks));
      module = dwfl_report_elf(session.get(), "", frame.module.c_str(), -1, 0, true);
      dwfl_report_end(session.get(), nullptr, nullptr);
      // The file was rebuilt while the job ran, or another host has a different one.
      if (module && !frame.build_id.empty() && build_id_of(module) != frame.build_id)
        module = nullptr;
    }
    if (module) stack = source_of(module, frame);
  }
}

}  // namespace plumb::audit
