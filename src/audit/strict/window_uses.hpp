#pragma once

#include <map>

#include "src/events/checks.hpp"

namespace plumb::audit {

// What one access does to one run of a window's bytes. It travels between ranks as it is.
struct WindowUse {
  uint64_t start;
  uint64_t end;
  int32_t origin;
  Site site;
  WindowAccess::Kind kind;
  Operator op;
  // It is over at the target as soon as it is over at the origin.
  bool fetches;
  std::array<uint8_t, 5> unused{};

  bool writes() const { return kind != WindowAccess::get && op != Operator::no_op; }
  bool conflicts_with(const WindowUse& other) const;
};

// Accesses to one rank's window that may take effect in any order.
class WindowUses {
 public:
  // Adds it, or else gives an earlier one that it conflicts with.
  const WindowUse* add(const WindowUse& use);
  void remove_fetches();
  bool empty() const { return size() == 0; }
  size_t size() const;
  std::vector<WindowUse> all() const;

 private:
  // By their starts. Those of one layer are apart, and treat the memory alike, so of two that
  // overlap it is enough to keep the first.
  using Layer = std::map<uint64_t, WindowUse>;
  std::map<std::tuple<WindowAccess::Kind, Operator, bool>, Layer> layers_;
};

}  // namespace plumb::audit
