#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace plumb {

// Users' text made safe for a terminal: control characters and invalid UTF-8 become \xNN.
std::string printable(std::string_view text);

std::string lower_case(std::string_view text);
// In lower case, without the blanks round it or the end of its line.
std::string normal_word(std::string_view text);
// Digits, and then perhaps K, M or G, as a normal word. Nothing for other text, or past 64 bits.
std::optional<uint64_t> parse_amount(std::string_view text);

// The candidate that `word` most likely misspells, or an empty view.
std::string_view nearest_word(std::string_view word, std::span<const std::string_view> candidates);

}  // namespace plumb
