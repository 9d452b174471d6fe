#pragma once

#include <algorithm>
#include <vector>

namespace plumb::record {

// The sample nearest to that fraction of the way from the least to the greatest.
inline double quantile(std::vector<double> samples, double fraction) {
  std::sort(samples.begin(), samples.end());
  const auto twice = static_cast<size_t>(2 * fraction * static_cast<double>(samples.size() - 1));
  return samples[(twice + 1) / 2];
}

// Whether the times `after` are truly shorter: by a tenth at the median, and so steadily that four
// fifths of them are below four fifths of those `before`.
inline bool is_above_noise(const std::vector<double>& before, const std::vector<double>& after) {
  return quantile(after, 0.5) < 0.9 * quantile(before, 0.5) &&
         quantile(after, 0.8) < quantile(before, 0.2);
}

}  // namespace plumb::record
