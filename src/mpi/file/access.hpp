#pragma once

#include "src/mpi/comm/agreement.hpp"
#include "src/mpi/file/file.hpp"

namespace plumb::mpi {

// One read or write. It holds all that it needs, so the application may free its handles.
struct Access {
  Direction direction;
  Ref<File> file;
  Ref<const FileView> view;
  UserData data;
  Stretch stretch;
  // False if `data.buffer` is in the file's representation.
  bool needs_conversion = false;
};

// Moves the data with no other rank's help. Returns the bytes of the application's data that were
// moved, which only the end of the file makes fewer than asked.
size_t access_independently(const Access& access);

// The same, collectively, and through aggregators where the ranks' accesses interleave. `checks`
// may hold a failure to plan it; the rank then takes part with no data, and throws that at the end.
Task access_collectively(Access access, Agreement checks, Operation::Form form, size_t& moved);

}  // namespace plumb::mpi
