// toml++ 3.3 asserts, or with NDEBUG assumes, things that some malformed texts make false. Without
// either it goes on to report them as errors.
#undef NDEBUG
#define TOML_ASSERT(condition) static_cast<void>(0)
#define TOML_ENABLE_FORMATTERS 0
// `rule = [{nodes = 1}]` is as deep as a tuning file goes. toml++ counts a dotted key as one level
// but recurses for each of its parts, so its own limit of 256 does not protect the stack.
#define TOML_MAX_NESTED_VALUES 4
#include <toml++/toml.h>

#include "device/collective/tuning/toml_document.hpp"

namespace plumb {
namespace {

TomlItem item_of(std::string_view key, const toml::node& node) {
  TomlItem item{std::string(key), TomlItem::other, node.source().begin.line};
  if (const auto* text = node.as_string()) {
    item.type = TomlItem::text;
    item.value = text->get();
  } else if (const auto* integer = node.as_integer()) {
    item.type = TomlItem::integer;
    item.value = std::to_string(integer->get());
  } else if (node.is_table()) {
    item.type = TomlItem::table;
  }
  return item;
}

void add_items(std::string_view key, const toml::node& node, std::vector<TomlItem>& items) {
  if (!node.is_array_of_tables()) return items.push_back(item_of(key, node));
  for (const toml::node& element : *node.as_array()) {
    TomlItem& item = items.emplace_back(item_of(key, element));
    item.type = TomlItem::list_element;
    for (const auto& [name, member] : *element.as_table())
      item.members.push_back(item_of(name.str(), member));
  }
}

}  // namespace

extern "C" [[gnu::visibility("default")]] void plumb_parse_toml(std::string_view text,
                                                                TomlDocument& document) {
  try {
    const toml::table root = toml::parse(text);
    for (const auto& [key, node] : root) add_items(key.str(), node, document.items);
  } catch (const toml::parse_error& error) {
    document.error = error.description();
    document.error_line = error.source().begin.line;
  }
}

}  // namespace plumb
