#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace plumb {

// Users' text made safe for a terminal: control characters and invalid UTF-8 become \xNN.
std::string printable(std::string_view text);

std::string lower_case(std::string_view text);
// In lower case, without the blanks round it or the end of its line.
std::string normal_word(std::string_view text);
// Digits, and then perhaps K, M or G, as a normal word. Nothing for other text, or past 64 bits.
std::optional<uint64_t> parse_amount(std::string_view text);

// In one pass. Where several texts start at one place, the first that is listed is replaced.
using Replacements = std::initializer_list<std::pair<std::string_view, std::string_view>>;
std::string replaced(std::string_view text, Replacements replacements);

// "0-3,8"
std::string as_ranges(std::vector<int> numbers);

// Two digits a byte.
inline std::string hexadecimal(const unsigned char* bytes, size_t count) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (size_t index = 0; index < count; ++index)
    text.append({digits[bytes[index] >> 4], digits[bytes[index] & 15]});
  return text;
}

// The candidate that `word` most likely misspells, or an empty view.
std::string_view nearest_word(std::string_view word, std::span<const std::string_view> candidates);

}  // namespace plumb
