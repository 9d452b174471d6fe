#pragma once

namespace plumb::bare {

// How the line starts that each rank writes when its MPI library is refused. plumbrun shows it
// once.
inline constexpr const char* refusal_start = "plumb: this program needs ";

}  // namespace plumb::bare
