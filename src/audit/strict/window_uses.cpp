#include "src/audit/strict/window_uses.hpp"

namespace plumb::audit {

bool WindowUse::conflicts_with(const WindowUse& other) const {
  if (!writes() && !other.writes()) return false;
  if (kind < WindowAccess::accumulate || other.kind < WindowAccess::accumulate) return true;
  // One origin's accumulations are ordered. Those of several must agree on the op.
  return origin != other.origin && kind == WindowAccess::accumulate && kind == other.kind &&
         writes() && other.writes() && op != other.op;
}

const WindowUse* WindowUses::add(const WindowUse& use) {
  const auto first_past = [&](Layer& layer) {
    const auto at = layer.upper_bound(use.start);
    return at != layer.begin() && std::prev(at)->second.end > use.start ? std::prev(at) : at;
  };
  for (auto& [key, layer] : layers_)
    for (auto at = first_past(layer); at != layer.end() && at->first < use.end; ++at)
      if (use.conflicts_with(at->second)) return &at->second;

  Layer& layer = layers_[{use.kind, use.op, use.fetches}];
  WindowUse rest = use;
  for (auto at = first_past(layer); at != layer.end() && at->first < use.end; ++at) {
    if (rest.start < at->first) layer.emplace_hint(at, rest.start, rest)->second.end = at->first;
    rest.start = at->second.end;
  }
  if (rest.start < rest.end) layer.emplace(rest.start, rest);
  return nullptr;
}

void WindowUses::remove_fetches() {
  std::erase_if(layers_, [](const auto& entry) { return std::get<bool>(entry.first); });
}

size_t WindowUses::size() const {
  size_t count = 0;
  for (const auto& [key, layer] : layers_) count += layer.size();
  return count;
}

std::vector<WindowUse> WindowUses::all() const {
  std::vector<WindowUse> uses;
  for (const auto& [key, layer] : layers_)
    for (const auto& [start, use] : layer) uses.push_back(use);
  return uses;
}

}  // namespace plumb::audit
