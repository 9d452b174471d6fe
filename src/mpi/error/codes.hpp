#pragma once

#include <string_view>

#include "src/mpi/base/front.hpp"

// A predefined class is one of the core's constants. Any other code keeps the number that its front
// gives it.
namespace plumb::mpi {

// Predefined, or added by the application.
bool is_error_code(const Front& front, int code);
// The code must be one.
int class_of_code(const Front& front, int code);
// Such as "MPI_ERR_RANK: invalid rank", or the string that the application added.
std::string_view text_of_code(const Front& front, int code);
// MPI_LASTUSEDCODE's value.
int& last_used_code(const Front& front);

// A returned code is a plain class, so its detail is kept here for MPI_Error_string on this
// thread. It allocates nothing.
void remember_detail(int code, std::string_view detail);

}  // namespace plumb::mpi
