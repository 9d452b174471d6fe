#pragma once

#include <algorithm>
#include <string>
#include <vector>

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

}  // namespace plumb::launch
