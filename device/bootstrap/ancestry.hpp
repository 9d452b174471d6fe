#pragma once

#include <sys/types.h>

namespace plumb {

// 0 if the process has gone.
pid_t parent_of(pid_t process);

}  // namespace plumb
