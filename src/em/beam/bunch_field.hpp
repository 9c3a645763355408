// A rigid bunch's own field. It is taken as that in a wide round pipe, whose tails are short at any speed.
//
// With s = v t - z, its potential is  (q / 2π ε0) Σ Φ(x, y; κ) w(s)  over a few κ. Each Φ solves
// (κ² - ∇²) Φ = 2π δ, and is exact for the wave number k = γ κ. The waveforms w interpolate between them. At
// v = c there is one term, with κ = 0 and w = λ.
#pragma once

#include <functional>

#include "core/eh.hpp"
#include "core/mirror_plane.hpp"
#include "em/beam/bunch_settings.hpp"

namespace curlew::em {

/// Functions of s at even steps, which are zero beyond the table.
struct Waveforms {
  double first, step;
  int count;                   ///< of samples in each
  std::vector<double> values;  ///< [waveform][sample]

  int rows() const { return static_cast<int>(values.size()) / count; }
  double last() const { return first + step * (count - 1); }
  double at(int row, double s) const;
};

/// A potential's value and its gradient, at a point of the cross-section.
struct Potential {
  double value;
  Point gradient;
};

class BunchField {
 public:
  /// A copy of the bunch, with its signed share of the charge.
  struct Image {
    Point offset;
    double share;
  };

  /// The field is the bunch's part that has the mirrors' symmetry. It holds within `radius` of each image.
  /// The waveforms reach at least to s = `last`.
  BunchField(BunchSettings settings, std::vector<Image> images, double radius, double last);
  static std::vector<Image> images_of(const Point& offset, std::span<const MirrorPlane> mirrors,
                                      double tolerance);

  const std::vector<double>& kappas() const { return kappas_; }
  /// Each term has a row for w. Below the speed of light, those for dw/ds follow.
  int row_count() const { return static_cast<int>(kappas_.size()) * (settings_.beta < 1 ? 2 : 1); }
  const Waveforms& waveforms() const { return waveforms_; }
  /// Appends a copy of those rows that has passed through a filter, which takes Hz. Returns the first.
  int add_filtered(const std::function<Complex(double)>& filter);

  double density_at(double s) const;

  std::vector<Potential> potentials_at(const Point& point) const;
  /// E and Z0 H for a unit of each row, from the Φ or from any other solutions of their equations.
  std::vector<EH<double>> patterns_of(const std::vector<Potential>& potentials) const;
  /// Their sum at s.
  EH<double> field_of(const std::vector<EH<double>>& patterns, double s) const;

 private:
  /// The share of each term in the field of a wave number.
  double share_of(std::size_t term, double k) const;

  BunchSettings settings_;
  std::vector<Image> images_;
  double radius_, inverse_gamma_;
  std::vector<double> nodes_, kappas_;
  Waveforms waveforms_{};
};

}  // namespace curlew::em
