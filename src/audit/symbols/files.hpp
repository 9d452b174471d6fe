#pragma once

#include <elfutils/libdwfl.h>

#include <memory>
#include <string>

// This folder is the module that holds libdw. It reads only local files: libdw's standard
// callbacks, which would ask a debuginfod server, are not used.
namespace plumb::audit {

using DwflSession = std::unique_ptr<Dwfl, decltype(&dwfl_end)>;

// In hexadecimal; empty if it has none.
std::string build_id_of(Dwfl_Module* module);

// For Dwfl_Callbacks. It looks where gdb does, and passes over a file from another build.
int find_debug_file(Dwfl_Module* module, void** user, const char* name, Dwarf_Addr base,
                    const char* file, const char* link, GElf_Word checksum, char** found);

}  // namespace plumb::audit
