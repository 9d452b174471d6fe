#pragma once

#include <span>
#include <string>
#include <string_view>

namespace plumb {

// Users' text made safe for a terminal: control characters and invalid UTF-8 become \xNN.
std::string printable(std::string_view text);

std::string lower_case(std::string_view text);

// The candidate that `word` most likely misspells, or an empty view.
std::string_view nearest_word(std::string_view word, std::span<const std::string_view> candidates);

}  // namespace plumb
