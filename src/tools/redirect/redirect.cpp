// An auditor for the dynamic linker (rtld-audit(7)), which plumbrun and the environment module
// name in LD_AUDIT. It answers every search for an MPI library with Plumb's of that name, which
// LD_LIBRARY_PATH cannot do for a program or a Python extension that has an RPATH.
//
// The mere presence of an auditor makes glibc lay out thread-local storage before it has seen the
// program's libraries. Their storage then comes from a small reserve or from malloc, so this file
// also enlarges the reserve when it is short, and steps aside for memory checkers.
#include <fcntl.h>
#include <link.h>

#include "src/tools/redirect/bare.hpp"
#include "src/tools/redirect/refusal.hpp"

namespace plumb::bare {
namespace {

constexpr const char* own_name = "/libplumb_redirect.so";
constexpr const char* reserve_tunable = "glibc.rtld.optional_static_tls=";
// What glibc's default reserve is sure to hold.
constexpr size_t default_reserve = 1024;

char** arguments;
char** variables;
// This library's entry in LD_AUDIT.
char* entry_start;
char* entry_end;
Text folder;
Text program;
Text scratch;
bool starting = true;
size_t thread_storage;

// `prefix` is "NAME=".
char* variable(const char* prefix) {
  for (char** entry = variables; *entry; ++entry)
    if (char* value = after(*entry, prefix)) return value;
  return nullptr;
}

// glibc passes constructors the arguments of main.
[[gnu::constructor]] void start(int, char** given_arguments, char** given_variables) {
  arguments = given_arguments;
  variables = given_variables;
  char* const list = variable("LD_AUDIT=");
  entry_end = after_last(list, own_name);
  if (!entry_end) return;
  for (entry_start = entry_end; entry_start != list && entry_start[-1] != ':';) --entry_start;
  for (const char* letter = entry_start; !after(letter, own_name); ++letter)
    folder.add(letter, letter + 1);
  system_call(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", program.letters,
              sizeof program.letters - 1);
}

bool readable(const char* path) { return system_call(SYS_faccessat, AT_FDCWD, path, R_OK) == 0; }

template <class Record>
bool read_record(long file, Record& record, size_t offset) {
  return system_call(SYS_pread64, file, &record, sizeof record, offset) == sizeof record;
}

// Calls `visit` with the tag of each entry of a program's dynamic section, and with the start of
// the library's name, for an entry that needs one.
void read_dynamic_section(const char* path, const auto& visit) {
  const long file = system_call(SYS_openat, AT_FDCWD, path, O_RDONLY | O_NONBLOCK);
  ElfW(Ehdr) header;
  const auto each_segment = [&](unsigned type, const auto& use) {
    ElfW(Phdr) segment;
    for (size_t i = 0; i < header.e_phnum; ++i)
      if (read_record(file, segment, header.e_phoff + i * sizeof segment) && segment.p_type == type)
        use(segment);
  };
  const auto each_entry = [&](const auto& use) {
    each_segment(PT_DYNAMIC, [&](const ElfW(Phdr) & segment) {
      ElfW(Dyn) entry;
      for (size_t at = 0; at < segment.p_filesz && read_record(file, entry, segment.p_offset + at);
           at += sizeof entry)
        use(entry);
    });
  };
  if (read_record(file, header, 0) && after(reinterpret_cast<char*>(header.e_ident), ELFMAG)) {
    size_t names = 0;
    each_entry([&](const ElfW(Dyn) & entry) {
      if (entry.d_tag != DT_STRTAB) return;
      each_segment(PT_LOAD, [&](const ElfW(Phdr) & segment) {
        if (entry.d_un.d_ptr - segment.p_vaddr < segment.p_filesz)
          names = entry.d_un.d_ptr - segment.p_vaddr + segment.p_offset;
      });
    });
    each_entry([&](const ElfW(Dyn) & entry) {
      char name[32];
      name[0] = name[sizeof name - 1] = '\0';
      if (entry.d_tag == DT_NEEDED)
        system_call(SYS_pread64, file, name, sizeof name - 1, names + entry.d_un.d_val);
      visit(entry.d_tag, name);
    });
  }
  system_call(SYS_close, file);
}

bool has_rpath(const char* path) {
  bool found = false;
  read_dynamic_section(path, [&](long tag, const char*) { found |= tag == DT_RPATH; });
  return found;
}

bool needs(const char* path, const char* library) {
  bool found = false;
  read_dynamic_section(path,
                       [&](long, const char* name) { found |= after(name, library) != nullptr; });
  return found;
}

// Leaves LD_AUDIT, for the programs that this process runs next.
void step_aside() {
  for (const char* rest = *entry_end ? entry_end + 1 : entry_end; *rest; ++rest)
    *entry_start++ = *rest;
  *entry_start = '\0';
  entry_end = entry_start;
}

// Starts the program again before any of its code has run, with one more variable if given.
void restart(char* assignment, const char* replaced) {
  // The dynamic linker, run as a command, has already consumed its own arguments.
  if (after(base_name(program.letters), "ld-")) return;
  size_t count = 0;
  while (variables[count]) ++count;
  auto** changed = static_cast<char**>(__builtin_alloca((count + 2) * sizeof(char*)));
  count = 0;
  for (char** entry = variables; *entry; ++entry)
    if (!assignment || !after(*entry, replaced)) changed[count++] = *entry;
  changed[count] = assignment;
  changed[count + 1] = nullptr;
  system_call(SYS_execve, program.letters, arguments, changed);
}

void make_room_for_thread_storage(const link_map& library) {
  const auto* header = reinterpret_cast<const ElfW(Ehdr)*>(library.l_addr);
  const auto* segments = reinterpret_cast<const ElfW(Phdr)*>(library.l_addr + header->e_phoff);
  for (size_t i = 0; i < header->e_phnum; ++i)
    if (segments[i].p_type == PT_TLS) thread_storage += segments[i].p_memsz + segments[i].p_align;

  constexpr const char* name = "GLIBC_TUNABLES=";
  const char* tunables = variable(name);
  const char* reserve = after_last(tunables, reserve_tunable);
  if (thread_storage <= default_reserve + (reserve ? number_at(reserve) : 0)) return;
  scratch.clear().add(name);
  if (tunables) scratch.add(tunables).add(":");
  scratch.add(reserve_tunable).add(thread_storage + 2 * default_reserve);
  if (scratch.length + 1 < sizeof scratch.letters) restart(scratch.letters, name);
}

// Each ABI's libraries, under one set of names. Their symbols clash, so a process can preload one
// row.
constexpr const char* families[][3] = {
    {"libmpi.so.40", "libmpi_mpifh.so.40", "libmpi_cxx.so.40"},
    {"libmpi.so.12", "libmpifort.so.12", "libmpicxx.so.12"},
    {"libmpich.so.12", "libmpichfort.so.12", "libmpichcxx.so.12"},
    {"libmpi_abi.so.1"},
};

// The one that a program is linked to. For an interpreter, the one that is installed with it.
const auto& family_of(const char* path) {
  for (const auto& family : families)
    for (const char* library : family)
      if (library && needs(path, library)) return family;
  for (const auto& family : families)
    if (readable(scratch.clear().add(path, base_name(path)).add("../lib/").add(family[0]).letters))
      return family;
  return families[0];
}

// Valgrind reports errors in glibc's clean-up after an auditor. So its program gets none, and if it
// has an RPATH, has Plumb's libraries preloaded instead.
void prepare_for_valgrind() {
  step_aside();
  char** argument = arguments + 1;
  while (*argument && !has_rpath(*argument)) ++argument;
  if (!*argument) return;

  const auto& family = family_of(*argument);
  constexpr const char* name = "LD_PRELOAD=";
  scratch.clear().add(name);
  if (const char* others = variable(name)) scratch.add(others);
  for (const char* library : family)
    if (library) scratch.add(":").add(folder.letters).add("/").add(library);
  if (scratch.length + 1 < sizeof scratch.letters) restart(scratch.letters, name);
}

char* own_library(const char* name) {
  return scratch.clear().add(folder.letters).add("/").add(name).letters;
}

// An MPI library that Plumb has no stand-in for, in a job of several processes. Each would take
// itself for the whole job, or else the job would run unchecked.
bool would_escape_plumb(const char* name) {
  const char* const starts[] = {"libmpi.so.",    "libmpich.so.", "libmpi_abi.so.",
                                "libmpi_cray.",  "libmpi_gnu",   "libmpi_intel",
                                "libmpi_nvidia", "libmpi_ibm.",  "libmpi_mt."};
  bool is_mpi = false;
  for (const char* start : starts) is_mpi |= after(name, start) != nullptr;
  if (!is_mpi || readable(own_library(name))) return false;
  const char* const sizes[] = {"OMPI_COMM_WORLD_SIZE=", "PMI_SIZE=", "SLURM_STEP_NUM_TASKS="};
  for (const char* prefix : sizes)
    if (const char* size = variable(prefix); size && number_at(size) >= 2) return true;
  return false;
}

}  // namespace
}  // namespace plumb::bare

using namespace plumb::bare;

#pragma GCC visibility push(default)

unsigned la_version(unsigned version) { return entry_end ? version : 0; }

char* la_objsearch(const char* path, uintptr_t*, unsigned stage) {
  const char* name = base_name(path);
  // Some programs probe for libraries that do not exist, and that is no fault.
  if (name != path && would_escape_plumb(name) && readable(path)) {
    scratch.clear().add(refusal_start).add(name);
    scratch.add(
        ", whose ABI Plumb does not serve; rebuild it with plumbcc, Open MPI 4 or 5, MPICH or "
        "Intel MPI\n");
    system_call(SYS_write, 2, scratch.letters, scratch.length);
    // With the dynamic linker's status, but without its claim that the file is missing.
    if (starting) system_call(SYS_exit_group, 127);
    return nullptr;
  }
  if (stage != LA_SER_ORIG) return const_cast<char*>(path);
  if (starting && (after(name, "libasan.") || after(name, "libtsan.") || after(name, "liblsan.")) &&
      !has_rpath(program.letters)) {
    step_aside();
    restart(nullptr, nullptr);
  }
  if (!after(name, "libmpi")) return const_cast<char*>(path);
  return readable(own_library(name)) ? scratch.letters : const_cast<char*>(path);
}

unsigned la_objopen(link_map* object, Lmid_t, uintptr_t*) {
  // A library's header is at its load address, unless it was linked for a fixed one.
  const auto dynamic = reinterpret_cast<ElfW(Addr)>(object->l_ld);
  const bool header_known = object->l_addr != 0 && dynamic - object->l_addr < (ElfW(Addr){1} << 32);
  if (starting && object->l_name[0] == '/' && header_known) make_room_for_thread_storage(*object);
  return 0;
}

void la_activity(uintptr_t*, unsigned activity) {
  if (activity != LA_ACT_CONSISTENT || !starting) return;
  starting = false;
  if (after(base_name(program.letters), "valgrind")) prepare_for_valgrind();
}

#pragma GCC visibility pop
