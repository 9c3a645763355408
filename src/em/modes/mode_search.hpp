#pragma once

#include "em/modes/guide_matrices.hpp"

namespace curlew::em {

/// Some modes at one frequency, by rising Re γ². The columns are unknowns of the finite elements.
struct FoundModes {
  Eigen::VectorXcd squares;  ///< γ²
  Eigen::MatrixXcd transverse;
  Eigen::MatrixXcd axial;  ///< the scalars whose gradients are  γ² (w - v)
};

/// Finds the slowest modes of a line by Arnoldi's method, shifted and inverted. The metal counts as perfect,
/// and a small loss in the media is left out.
class ModeSearch {
 public:
  /// The guide must outlive it.
  ModeSearch(const GuideMatrices& guide, double hertz);
  ~ModeSearch();

  /// One search may miss a mode of an exactly degenerate pair, which another `seed` then finds.
  FoundModes slowest(int count, int seed) const;

 private:
  struct Inverse;

  const GuideMatrices& guide_;
  std::unique_ptr<Inverse> inverse_;
};

}  // namespace curlew::em
