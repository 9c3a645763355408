// Statistics of a sample, for tests of random processes.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace curlew::test {

/// Each figure is NaN if any value is, or if there are none.
struct Sample {
  std::vector<double> values;

  void add(double value) { values.push_back(value); }
  double mean() const {
    return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
  }
  double width() const {
    const double middle = mean();
    double sum = 0;
    for (const double value : values) sum += (value - middle) * (value - middle);
    return std::sqrt(sum / static_cast<double>(values.size()));
  }

  /// The Kolmogorov-Smirnov distance from the uniform distribution on [0, 1].
  double distance_from_uniform() const {
    if (std::isnan(mean())) return NAN;
    std::vector<double> sorted = values;
    std::ranges::sort(sorted);
    const auto count = static_cast<double>(sorted.size());
    double distance = 0;
    for (double below = 0; const double value : sorted) {
      distance = std::max({distance, value - below / count, (below + 1) / count - value});
      ++below;
    }
    return distance;
  }
};

}  // namespace curlew::test
