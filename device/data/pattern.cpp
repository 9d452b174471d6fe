#include "device/data/pattern.hpp"

#include <algorithm>

#include "device/core/error.hpp"
#include "device/data/pattern_nodes.hpp"

namespace plumb {
namespace {

[[noreturn]] void reject_overflow() {
  fail(Fault::invalid_argument, "a size or displacement overflows 63 bits");
}

int64_t signed_size(size_t size) {
  if (size > INT64_MAX) reject_overflow();
  return static_cast<int64_t>(size);
}

}  // namespace

int64_t checked_sum(int64_t left, int64_t right) {
  int64_t result = 0;
  if (__builtin_add_overflow(left, right, &result)) reject_overflow();
  return result;
}

int64_t checked_difference(int64_t left, int64_t right) {
  int64_t result = 0;
  if (__builtin_sub_overflow(left, right, &result)) reject_overflow();
  return result;
}

int64_t checked_product(int64_t left, int64_t right) {
  int64_t result = 0;
  if (__builtin_mul_overflow(left, right, &result)) reject_overflow();
  return result;
}

Pattern::Pattern(Ref<const Node> node, size_t size) : node_(std::move(node)), size_(size) {
  checked_difference(node_->high, node_->low);
  if (node_->depth > max_depth)
    fail(Fault::invalid_argument, "a layout is nested more than {} deep", max_depth);
}

Pattern Pattern::run(size_t bytes) {
  Pattern result;
  result.size_ = signed_size(bytes);
  return result;
}

Pattern Pattern::shifted(int64_t distance) const {
  if (size_ == 0) return {};
  checked_sum(low(), distance);
  checked_sum(high(), distance);
  Pattern result = *this;
  result.displacement_ = checked_sum(displacement_, distance);
  return result;
}

Pattern Pattern::repeated(size_t count, int64_t stride) const {
  if (count == 0 || size_ == 0) return {};
  if (count == 1) return *this;
  const int64_t total = checked_product(signed_size(count), signed_size(size_));
  if (!node_ && stride == signed_size(size_)) return run(total).shifted(displacement_);

  if (const RepeatNode* inner = as_repeat(node())) {
    int64_t period = 0;
    if (!__builtin_mul_overflow(inner->count, inner->stride, &period) && period == stride)
      return inner->child.repeated(inner->count * count, inner->stride).shifted(displacement_);
  }

  const int64_t reach = checked_product(signed_size(count - 1), stride);
  auto repeat = make_ref<RepeatNode>();
  repeat->depth = depth() + 1;
  repeat->low = checked_sum(low(), std::min<int64_t>(reach, 0));
  repeat->high = checked_sum(high(), std::max<int64_t>(reach, 0));
  const PatternShape shape = shape_of(*this);
  repeat->shape = {shape.runs * count, shape.is_ascending && stride >= high() - low()};
  repeat->child = *this;
  repeat->count = count;
  repeat->stride = stride;
  return {repeat, static_cast<size_t>(total)};
}

PatternShape shape_of(const Pattern& pattern) {
  if (pattern.node()) return static_cast<const ShapedNode*>(pattern.node())->shape;
  return {.runs = pattern.size() == 0 ? 0U : 1U};
}

void PatternList::append(Pattern part) {
  if (part.size() == 0) return;
  if (!parts_.empty()) {
    Pattern& last = parts_.back();
    if (!last.node() && !part.node() && last.high() == part.low()) {
      last.size_ = checked_difference(part.high(), last.low());
      return;
    }
  }
  parts_.push_back(std::move(part));
}

bool PatternList::is_evenly_spaced() const {
  const Pattern& first = parts_[0];
  const int64_t stride = checked_difference(parts_[1].low(), first.low());
  for (size_t index = 1; index < parts_.size(); ++index) {
    const Pattern& part = parts_[index];
    if (part.node() != first.node() || part.size() != first.size() ||
        checked_difference(part.low(), parts_[index - 1].low()) != stride)
      return false;
  }
  return true;
}

Pattern PatternList::finish() && {
  if (parts_.empty()) return {};
  if (parts_.size() == 1) return parts_[0];
  if (is_evenly_spaced())
    return parts_[0].repeated(parts_.size(), parts_[1].low() - parts_[0].low());

  auto list = make_ref<PartListNode>();
  list->is_list = true;
  list->low = INT64_MAX;
  list->high = INT64_MIN;
  list->ends.reserve(parts_.size());
  int64_t size = 0;
  for (const Pattern& part : parts_) {
    const PatternShape shape = shape_of(part);
    list->shape.runs += shape.runs;
    list->shape.is_ascending &= shape.is_ascending && part.low() >= list->high;
    list->depth = std::max(list->depth, part.depth() + 1);
    list->low = std::min(list->low, part.low());
    list->high = std::max(list->high, part.high());
    size = checked_sum(size, signed_size(part.size()));
    list->ends.push_back(size);
  }
  list->parts = std::move(parts_);
  list->parts.shrink_to_fit();
  return {list, static_cast<size_t>(size)};
}

}  // namespace plumb
