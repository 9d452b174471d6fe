#include "device/platform/module.hpp"

#include <dlfcn.h>
#include <link.h>

#include <climits>
#include <cstdlib>

#include "device/core/error.hpp"

namespace plumb {

std::string library_folder() {
  Dl_info info{};
  link_map* object = nullptr;
  dladdr1(reinterpret_cast<void*>(&library_folder), &info, reinterpret_cast<void**>(&object),
          RTLD_DL_LINKMAP);
  const bool in_program = !object || object->l_name[0] == '\0';
  char resolved[PATH_MAX];
  if (!realpath(in_program ? "/proc/self/exe" : object->l_name, resolved))
    fail_with_errno("cannot find Plumb's own folder");
  std::string folder = resolved;
  folder.erase(folder.rfind('/'));
  return in_program ? folder.substr(0, folder.rfind('/')) + "/lib/plumb" : folder;
}

Module::Module(const std::string& file_name)
    : handle_(dlopen((library_folder() + "/" + file_name).c_str(), RTLD_NOW | RTLD_LOCAL)) {
  if (!handle_) fail(Fault::system, "cannot load {}: {}", file_name, dlerror());
}

Module::~Module() { dlclose(handle_); }

void* Module::symbol(const char* name) const {
  void* address = dlsym(handle_, name);
  if (!address) fail(Fault::system, "a module of Plumb's lacks {}; reinstall Plumb", name);
  return address;
}

}  // namespace plumb
