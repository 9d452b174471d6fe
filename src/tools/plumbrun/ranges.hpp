#pragma once

#include <string>
#include <vector>

#include "src/tools/plumbrun/words.hpp"

namespace plumb::launch {

// The numbers of a list such as "0-3,8", in its order. Empty if it is no such list.
inline std::vector<int> from_ranges(std::string_view text) {
  constexpr size_t longest = 1 << 16;
  std::vector<int> numbers;
  for (const std::string_view range : split(text, ',')) {
    const size_t dash = range.find('-');
    const std::optional<int> first = whole_number(range.substr(0, dash));
    const std::optional<int> last =
        dash == std::string::npos ? first : whole_number(range.substr(dash + 1));
    if (!first || !last || *last < *first || numbers.size() + (*last - *first) > longest) return {};
    for (int step = 0; step <= *last - *first; ++step) numbers.push_back(*first + step);
  }
  return numbers;
}

}  // namespace plumb::launch
