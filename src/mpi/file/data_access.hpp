#pragma once

#include "src/mpi/file/file.hpp"

namespace plumb::mpi {

// A data-access call's arguments. The 34 calls differ in these, and in which function below they
// pass them to. With the shared pointer, a collective access is an ordered one.
struct AccessCall {
  File& file;
  Direction direction;
  Positioning positioning;
  const void* address;
  int64_t count;
  Datatype& type;
  // Only for Positioning::explicit_offset.
  int64_t offset = 0;
};

void run_independent(const AccessCall& call, Status* status);
void run_collective(const AccessCall& call, Status* status);
RequestHandle start_independent(const AccessCall& call);
RequestHandle start_collective(const AccessCall& call);
void begin_split(const AccessCall& call);
void end_split(File& file, Direction direction, Positioning positioning, Status* status);

}  // namespace plumb::mpi
