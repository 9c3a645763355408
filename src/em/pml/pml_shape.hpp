#pragma once

#include <optional>
#include <vector>

#include "dg/space/discretisation.hpp"

namespace curlew::em {

/// The PML's geometry: slabs outside the sides of a box, which may be rotated. Lengths are in metres.
struct PmlShape {
  struct Side {
    Point outward;  ///< along one of the axes
    double start;   ///< the inner face's position along `outward`
    double thickness;
    int axis;

    /// The depth into the PML, which is negative inside the box.
    double depth_of(const Point& point) const { return dot(outward, point) - start; }
  };

  Tensor axes;  ///< the box's axes, as rows
  std::vector<Side> sides;
  double tolerance;
};

/// Returns nothing if the mesh has no PML. Throws an InputError, with the reason, if the PML does not line
/// the sides of a box. All ranks must call it.
std::optional<PmlShape> find_pml_shape(const dg::Discretisation& space);

/// The PML is stable only in a medium that has the axis of its stretch. So a thick sheet's map keeps just its
/// part across that axis, which is all that a line needs. `part` is the space's own. All ranks must call it.
void align_thickening_with_pml(const dg::Discretisation& space, mesh::MeshPart& part);

/// The faces of non-PML elements that border on the PML.
std::vector<mesh::LocalFace> faces_into_pml(const mesh::MeshPart& part, const dg::Media& media);

}  // namespace curlew::em
