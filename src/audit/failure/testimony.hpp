#pragma once

#include <cstdint>

// What a failing rank sends to the reporter, which was built with it: a stream of fields.
namespace plumb::audit::testimony {

enum Kind : uint32_t {
  // The number is the rank, or -1, and the text is the message.
  failure,
  // A side begins, with this detail. The rank's own stack has none.
  side,
  call,
  // A frame of the machine's begins; the number is its offset, and the text its module.
  frame,
  build_id,
  // A frame of Python's begins; the number is its line, and the text its file.
  python_frame,
  function,
  end,
};

// Its text follows it.
struct Field {
  Kind kind;
  uint32_t length;
  int64_t number;
};

// The reporter's answer, once it has printed.
inline constexpr char told = 'y';

}  // namespace plumb::audit::testimony
