#pragma once

#include <sys/types.h>

#include <cstddef>
#include <cstdint>

namespace plumb {

// Copies between this process and another on the node. False, with errno set, if the kernel
// refuses or an address is bad.
bool read_process(pid_t process, uint64_t address, void* into, size_t bytes);
bool write_process(pid_t process, uint64_t address, const void* from, size_t bytes);

// Under Yama, lets `ancestor` and its descendants copy from and to this process.
void allow_copies_by(pid_t ancestor);

}  // namespace plumb
