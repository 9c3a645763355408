#pragma once

#include <memory>

#include "em/statics/laplacian.hpp"

namespace curlew::em {

/// One V-cycle of hypre's algebraic multigrid, on the linear polynomials. It removes the smooth errors, which
/// would make the count of iterations grow with the mesh. In a build without hypre it returns zeros. All
/// ranks must make each call.
class Multigrid : Immovable {
 public:
  using Values = ContinuousSpace::Values;

  /// `is_free` is 0 for each of the `corners` that lies on a conductor, and otherwise 1.
  Multigrid(const Laplacian& laplacian, const ContinuousSpace& corners, const Values& is_free,
            const dg::Discretisation& space);
  ~Multigrid();

  /// Only the owned entries count, in the load and in the result.
  Values operator()(const Values& load) const;

 private:
  struct Library;
  std::unique_ptr<Library> library_;
};

}  // namespace curlew::em
