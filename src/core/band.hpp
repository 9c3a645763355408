#pragma once

#include <algorithm>
#include <optional>

namespace curlew {

/// A range of frequencies, in Hz.
struct Band {
  double low, high;

  bool operator==(const Band&) const = default;

  double centre() const { return (low + high) / 2; }
  double half_width() const { return (high - low) / 2; }
  bool contains(double frequency) const { return low <= frequency && frequency <= high; }
  /// The smallest band that contains both.
  Band joined(const std::optional<Band>& other) const {
    return other ? Band{std::min(low, other->low), std::max(high, other->high)} : *this;
  }
  friend void serialize(auto& archive, Band& band) { archive(band.low, band.high); }
};

}  // namespace curlew
