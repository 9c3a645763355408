#pragma once

#include "core/eh.hpp"
#include "maxwell/discretisation.hpp"

namespace curlew {

/// An element's stored fields, in SI. On an affine element they are the nodal values. On a curved one they
/// are covariant components, which a Resampler converts.
using ElementFields = std::vector<EH<double>>;

/// Evaluates elements' fields at one set of reference points, on the host.
class Resampler {
 public:
  Resampler(const Discretisation& space, std::vector<Barycentric> points);

  std::vector<EH<double>> operator()(LocalElement element, const ElementFields& fields) const;

 private:
  const MeshPart* part_;
  std::vector<Barycentric> points_;
  Matrix interpolation_;
};

}  // namespace curlew
