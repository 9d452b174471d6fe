#pragma once

#include "device/data/pattern_shape.hpp"

// The inside of a pattern, for this folder alone. No child is empty.
namespace plumb {

struct ShapedNode : Pattern::Node {
  PatternShape shape;
};

struct RepeatNode : ShapedNode {
  Pattern child;
  size_t count = 0;
  int64_t stride = 0;
};

struct PartListNode : ShapedNode {
  std::vector<Pattern> parts;
  // Where each part ends in the packed stream.
  std::vector<size_t> ends;
};

inline const RepeatNode* as_repeat(const Pattern::Node* node) {
  return node && !node->is_list ? static_cast<const RepeatNode*>(node) : nullptr;
}
inline const PartListNode* as_list(const Pattern::Node* node) {
  return node && node->is_list ? static_cast<const PartListNode*>(node) : nullptr;
}

}  // namespace plumb
