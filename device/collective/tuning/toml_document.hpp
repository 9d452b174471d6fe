#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace plumb {

// What the plumb_toml module makes of a text. toml++ lives there, so that a job without a tuning
// file never maps it.
struct TomlItem {
  enum Type { text, integer, table, list_element, other };

  // An array of tables gives one item for each of them.
  std::string key;
  Type type;
  size_t line;
  // An integer's is in decimal.
  std::string value;
  // Of a table at the top level.
  std::vector<TomlItem> members;
};

struct TomlDocument {
  std::vector<TomlItem> items;
  // Empty unless the text is not TOML.
  std::string error;
  size_t error_line = 0;
};

using ParseToml = void(std::string_view text, TomlDocument& document);

}  // namespace plumb
