#pragma once

#include <vector>

#include "dg/edges/wedge.hpp"

namespace curlew::dg {

/// A term of Meixner's series for E or for H at a wedge: the gradient of a static potential r^ν Φ(φ). Each
/// sector has its own medium, which may be anisotropic.
class SingularField {
 public:
  /// `constants` has ε or μ of each sector, in the wedge's frame. The potential vanishes on a grounded wall,
  /// which is an electric one for E and a magnetic one for H. No flux passes through any other wall. Term 0
  /// is the leading one.
  SingularField(const Wedge& wedge, std::vector<Tensor> constants, std::array<bool, 2> is_grounded,
                int term = 0);

  double exponent() const { return exponent_; }
  /// The following term of the series, which is a uniform field at a sheet's rim.
  SingularField next(const Wedge& wedge) const { return {wedge, constants_, is_grounded_, term_ + 1}; }
  const Tensor& constant(int sector) const { return constants_[sector]; }
  std::array<bool, 2> is_grounded() const { return is_grounded_; }

  /// The field at a point of a sector's cross-section, with its analytic function multiplied by `envelope`.
  Point at(int sector, Complex position, Complex envelope = 1) const;

 private:
  /// In a sector, the potential is Re f and the flux function is `mean` Im f, where f = amplitude (ζ /
  /// first)^ν. The skewed coordinate ζ = x + skew y makes the medium isotropic.
  struct Piece {
    Complex skew;
    double mean;
    Complex first, second;  ///< ζ of the sector's corners
    Complex amplitude{};
  };

  /// Carries the potential and the flux from the first wall to the last, which sets the amplitudes. Returns
  /// the angle through which f has turned. It grows with the exponent.
  double shoot(double exponent);

  std::vector<Tensor> constants_;
  std::array<bool, 2> is_grounded_;
  int term_;
  std::vector<Piece> pieces_;
  double exponent_ = 0;
};

}  // namespace curlew::dg
