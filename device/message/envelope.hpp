#pragma once

#include <cstddef>

#include "device/context/context_id.hpp"

namespace plumb {

inline constexpr int any_source = -1;
inline constexpr int any_tag = -1;

// What a message is matched by. `source` is the sender's rank, as the receiver will name it.
// A receive's envelope may hold any_source or any_tag.
struct Envelope {
  ContextId context;
  int source = 0;
  int tag = 0;
  bool operator==(const Envelope&) const = default;
};

// What a receive got.
struct Arrival {
  int source = any_source;
  int tag = any_tag;
  // Of the whole message. If this exceeds the buffer, the rest was dropped.
  size_t bytes = 0;
};

}  // namespace plumb
