#pragma once

#include "src/mpi/info/info.hpp"
#include "src/mpi/window/exposure.hpp"

namespace plumb::mpi {

// The hints of a new window: the standard's defaults, and over them what `given`, if not null, has.
Ref<Info> initial_window_hints(const Exposure& exposure, const Info* given);
// Takes those of `given` that may change after creation. Unknown keys and bad values are ignored.
void update_window_hints(Info& hints, const Info& given);
bool wants_contiguous_memory(const Info& hints);

}  // namespace plumb::mpi
