#pragma once

#include <functional>
#include <thread>

namespace plumb {

// A thread of the library's own. It takes none of the application's signals, its short sleeps are
// punctual, and it may run on any processor that the launcher may, so that it finds a free one.
std::thread start_background_thread(const char* name, std::function<void()> body);

}  // namespace plumb
