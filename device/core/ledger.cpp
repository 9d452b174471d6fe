#include "device/core/ledger.hpp"

#include <fmt/core.h>

namespace plumb {

std::string_view name_of(Resource resource) {
  constexpr std::array<std::string_view, resource_kinds> names = {
      "geometry",  "context",      "connection_table", "algorithm_table", "connection",
      "operation", "pooled_block", "endpoint",         "memory_region",   "node_area"};
  return names[static_cast<size_t>(resource)];
}

std::string Ledger::describe() const {
  std::string text;
  for (size_t kind = 0; kind < resource_kinds; ++kind) {
    if (live_[kind] == 0) continue;
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", live_[kind],
                        name_of(static_cast<Resource>(kind)));
  }
  return text;
}

}  // namespace plumb
