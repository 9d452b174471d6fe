#pragma once

#include <string>

namespace plumb {

// A shared library of Plumb's that loads on demand, because what it links is slow to start or
// leaks. Objects that it made must be destroyed before it is.
class Module {
 public:
  // Loads `file_name` from beside libmpi, or from ../lib/plumb beside a tool. Throws Fault::system.
  explicit Module(const std::string& file_name);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module();

  template <class Function>
  Function* function(const char* name) const {
    return reinterpret_cast<Function*>(symbol(name));
  }

 private:
  void* symbol(const char* name) const;
  void* handle_;
};

// The folder that holds libmpi and the modules.
std::string library_folder();

}  // namespace plumb
