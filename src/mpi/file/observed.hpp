#pragma once

#include "src/mpi/file/data_access.hpp"

// Calls on files as the audit sees them.
namespace plumb::mpi {

// A blocking call that all who have opened the file make.
void announce_collective(File& file);
// `collective` is empty for an independent access.
void announce_access(const AccessCall& call, std::optional<Operation::Form> collective = {});

}  // namespace plumb::mpi
