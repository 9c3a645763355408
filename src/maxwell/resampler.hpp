#pragma once

#include "core/eh.hpp"
#include "maxwell/discretisation.hpp"

namespace curlew {

/// An element's fields as the solver keeps them, in SI. On a straight element they are the values at the
/// nodes; a Resampler makes sense of them on any.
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
