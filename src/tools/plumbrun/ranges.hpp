#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "src/tools/plumbrun/words.hpp"

namespace plumb::launch {

// "0-3,8"
inline std::string as_ranges(std::vector<int> numbers) {
  std::sort(numbers.begin(), numbers.end());
  std::string text;
  for (size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
    while (last + 1 < numbers.size() && numbers[last + 1] <= numbers[last] + 1) ++last;
    text += (text.empty() ? "" : ",") + std::to_string(numbers[first]);
    if (numbers[last] != numbers[first]) text += "-" + std::to_string(numbers[last]);
  }
  return text;
}

// The numbers of such a list, in its order. Empty if it is no such list.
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
