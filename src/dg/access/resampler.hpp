#pragma once

#include "core/eh.hpp"
#include "dg/space/discretisation.hpp"

namespace curlew::dg {

/// An element's stored fields, in SI. On an affine element they are the nodal values. On a curved one they
/// are covariant components, which a Resampler converts.
using ElementFields = std::vector<EH<double>>;

/// Evaluates elements' fields at one set of reference points, on the host.
class Resampler {
 public:
  Resampler(const Discretisation& space, std::vector<Barycentric> points);

  std::vector<EH<double>> operator()(mesh::LocalElement element, const ElementFields& fields) const;

 private:
  const mesh::MeshPart* part_;
  std::vector<Barycentric> points_;
  Matrix interpolation_;
};

}  // namespace curlew::dg
