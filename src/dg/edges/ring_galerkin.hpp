#pragma once

#include <memory>

#include "dg/edges/envelope.hpp"
#include "dg/edges/singular_field.hpp"

namespace curlew::dg {

/// The best approximation of a singular field, on a wedge's ring of elements, by the gradients of continuous
/// polynomials. Those of degree N + 1 are the static fields of the DG scheme of order N.
class RingGalerkin {
 public:
  explicit RingGalerkin(int degree);

  /// The energy of the approximation's error, over that of the approximation. The potential is 0 on the walls
  /// that are held.
  double relative_error(const Wedge& wedge, const SingularField& field, std::array<bool, 2> is_held,
                        const Envelope& envelope = {}) const;

  /// The integral of F Fᵀ over each sector, for the field F in the wedge's frame.
  std::vector<Tensor> second_moments(const Wedge& wedge, const SingularField& field,
                                     const Envelope& envelope) const;

 private:
  struct Tables;
  std::shared_ptr<const Tables> tables_;
};

}  // namespace curlew::dg
