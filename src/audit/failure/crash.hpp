#pragma once

#include <string_view>

namespace plumb::audit {

// Has `tell` called, in a signal handler, before a crash ends the process as it would have anyway.
// A signal that has a handler already is left to that, and so is one that gets its own later.
void catch_crashes(void (*tell)(std::string_view message));
void stop_catching_crashes();

}  // namespace plumb::audit
