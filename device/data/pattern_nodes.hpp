#pragma once

#include "device/data/pattern.hpp"

// The inside of a pattern, for this folder alone. No child is empty.
namespace plumb {

struct RepeatNode : Pattern::Node {
  Pattern child;
  size_t count = 0;
  int64_t stride = 0;
};

struct ListNode : Pattern::Node {
  std::vector<Pattern> parts;
  // Where each part ends in the packed stream.
  std::vector<size_t> ends;
};

inline const RepeatNode* as_repeat(const Pattern::Node* node) {
  return node && !node->is_list ? static_cast<const RepeatNode*>(node) : nullptr;
}
inline const ListNode* as_list(const Pattern::Node* node) {
  return node && node->is_list ? static_cast<const ListNode*>(node) : nullptr;
}

}  // namespace plumb
