#pragma once

#include <string_view>

namespace plumb::mpi {

// Such as "MPI_ERR_RANK: invalid rank".
std::string_view text_of_class(int error_class);

}  // namespace plumb::mpi
