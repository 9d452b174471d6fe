#pragma once

#include <cstddef>
#include <cstdint>

namespace plumb::mpi {

// What a handle can name.
enum class Kind : uint8_t {
  communicator,
  group,
  datatype,
  op,
  request,
  message,
  info,
  keyval,
  error_handler,
  file,
  window,
  session,
};
inline constexpr size_t kinds = 12;

// An application's callback. Whoever calls it gives it the type that its language and ABI imply.
using AnyFunction = void();

}  // namespace plumb::mpi
