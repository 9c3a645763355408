// The modes of a uniform line, after Lee, Sun and Cendes. With E = v and H × n = ν w across the line,
//   -dv/dz = jk L w,     L = 1 - G Tz⁻¹ Gᵀ M / k²,
//   -M dw/dz = jk C v,   C = T - K / k²,
// where G is the gradient, and M, T, Tz and K weigh with ν, ε across, ε along and 1 / μ along the line.
#pragma once

#include <functional>

#include "core/complex.hpp"
#include "core/immovable.hpp"
#include "em/modes/nedelec_space.hpp"

namespace curlew::em {

/// A matrix that counts with a factor which depends on the frequency.
template <class Matrix>
struct GuideTerm {
  std::function<Complex(double hertz)> factor;
  Matrix first, second;
};

/// A line's finite elements, in the units of its cross-section.
class GuideMatrices : Immovable {
 public:
  /// The scalars have `degree`, and the volume's elements `order`. The section must outlive it.
  GuideMatrices(const CrossSection& section, int degree, int order);

  double wave_number(double hertz) const { return two_pi * hertz * section.size / si::c0; }
  /// The largest real part and the largest size of ε μ, and the largest loss tangent.
  struct Extremes {
    double real = 0, size = 0, loss_tangent = 0;
  };
  Extremes extremes(double hertz) const;
  /// Below this wave number the modes' shapes no longer change, and round-off would blur them.
  double least_wave_number(double hertz) const { return 0.02 / std::sqrt(extremes(hertz).size); }

  /// ν on a face.
  Eigen::Matrix2d reluctivity(int face) const;

  const CrossSection& section;
  const Triangulation triangles;
  const NedelecSpace space;
  const element::FaceQuadrature quadrature;

  Sparse mass, stiffness, gradient;  ///< M, K and G
  Sparse lifts;                      ///< for each signal conductor, the gradient of a scalar that is 1 on it
  std::vector<GuideTerm<Sparse>> media;  ///< T and Tz. The first is constant.
  std::vector<GuideTerm<Sparse>> walls;  ///< what the metal adds to L, and to k² C

 private:
  void add_cells();
  void add_edges(int degree, int order);
};

}  // namespace curlew::em
