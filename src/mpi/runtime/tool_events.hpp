#pragma once

#include <array>

// The events of the tool interface, as the chapters raise them. tool/events.cpp delivers them.
namespace plumb::mpi {

enum class ToolEvent { error_raised, communicator_created, communicator_freed };
using ToolEventData = std::array<int, 2>;
using ToolEventListener = void(ToolEvent event, ToolEventData data);

// Null while no tool has a registration.
extern ToolEventListener* tool_event_listener;

// It needs the whole lock, and may drop it.
inline void raise_tool_event(ToolEvent event, ToolEventData data) {
  if (tool_event_listener) [[unlikely]]
    tool_event_listener(event, data);
}

}  // namespace plumb::mpi
