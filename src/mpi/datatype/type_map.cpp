#include "src/mpi/datatype/type_map.hpp"

#include <algorithm>

namespace plumb::mpi {

void Bounds::include(const Bounds& other) {
  if (other.is_empty) return;
  if (is_empty) {
    *this = other;
    return;
  }
  if (lower_is_marked == other.lower_is_marked)
    lower = std::min(lower, other.lower);
  else if (other.lower_is_marked)
    lower = other.lower;
  if (upper_is_marked == other.upper_is_marked)
    upper = std::max(upper, other.upper);
  else if (other.upper_is_marked)
    upper = other.upper;
  lower_is_marked |= other.lower_is_marked;
  upper_is_marked |= other.upper_is_marked;
  alignment = std::max(alignment, other.alignment);
}

TypeMap TypeMap::scalar(size_t bytes, size_t alignment) {
  return {Pattern::run(bytes),
          {.upper = static_cast<int64_t>(bytes),
           .alignment = static_cast<int32_t>(alignment),
           .is_empty = false}};
}

TypeMap TypeMap::shifted(int64_t distance) const {
  if (bounds.is_empty) return {};
  TypeMap result{pattern.shifted(distance), bounds};
  result.bounds.lower = checked_sum(bounds.lower, distance);
  result.bounds.upper = checked_sum(bounds.upper, distance);
  return result;
}

TypeMap TypeMap::repeated(int64_t count, int64_t stride) const {
  if (count == 0 || bounds.is_empty) return {};
  const int64_t reach = checked_product(count - 1, stride);
  TypeMap result{pattern.repeated(count, stride), bounds};
  result.bounds.lower = checked_sum(bounds.lower, std::min<int64_t>(reach, 0));
  result.bounds.upper = checked_sum(bounds.upper, std::max<int64_t>(reach, 0));
  return result;
}

TypeMap TypeMap::resized(int64_t lower, int64_t extent) const {
  return {pattern,
          {.lower = lower,
           .upper = checked_sum(lower, extent),
           .alignment = bounds.alignment,
           .is_empty = false,
           .lower_is_marked = true,
           .upper_is_marked = true}};
}

TypeMap TypeMap::padded() const {
  TypeMap result = *this;
  if (const int64_t excess = extent() % bounds.alignment; excess > 0 && !bounds.upper_is_marked)
    result.bounds.upper = checked_sum(bounds.upper, bounds.alignment - excess);
  return result;
}

}  // namespace plumb::mpi
