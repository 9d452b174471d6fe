#include "src/mpi/runtime/extension.hpp"

#include <utility>

namespace plumb::mpi {
namespace {

constinit Extension* first_extension = nullptr;

}  // namespace

Extension::Extension() : next_(std::exchange(first_extension, this)) {}

void Extension::run_all(void (Extension::*step)()) {
  for (Extension* extension = first_extension; extension; extension = extension->next_)
    (extension->*step)();
}

}  // namespace plumb::mpi
