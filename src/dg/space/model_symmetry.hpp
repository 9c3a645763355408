#pragma once

#include "core/mirror_plane.hpp"
#include "dg/space/discretisation.hpp"

namespace curlew::dg {

/// The mirror planes (walls with `symmetry = true`) that extend the mesh to the whole model.
struct ModelSymmetry {
  std::vector<MirrorPlane> mirrors;
  int copies = 1;  ///< how many copies of the mesh make up the whole model
};

/// Throws an InputError unless those walls are flat sides of the mesh with a finite set of images. All ranks
/// must call it.
ModelSymmetry symmetry_of(const Discretisation& space);

}  // namespace curlew::dg
