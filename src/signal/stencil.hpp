#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>

namespace curlew::signal {

/// The weights of Lagrange interpolation between even samples.
struct Stencil {
  static constexpr int size = 6;

  /// The place is in samples. With a `count` of them, which is at least `size`, it stays within those.
  explicit Stencil(double place, std::optional<std::int64_t> count = std::nullopt)
      : first(static_cast<std::int64_t>(std::floor(place)) - (size / 2 - 1)) {
    if (count) first = std::clamp<std::int64_t>(first, 0, *count - size);
    for (int i = 0; i < size; ++i) {
      weights[i] = 1;
      for (int other = 0; other < size; ++other) {
        if (other != i) weights[i] *= (place - static_cast<double>(first + other)) / (i - other);
      }
    }
  }

  std::int64_t first;
  std::array<double, size> weights{};
};

}  // namespace curlew::signal
