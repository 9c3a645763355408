// The edge correction. At a sharp edge, the polynomials hold too much electric and magnetic energy, so that
// C and L are too large and waves are slow. Anisotropic factors on ε and μ in the elements along the edge
// take the excess out again. It comes from a static problem on each ring of those elements.
#pragma once

#include "dg/space/media.hpp"

namespace curlew::dg {

/// Sets the factors of the elements at the mesh's sharp edges, for fields of this order, and returns the
/// number of those mesh edges. Dispersive and lossy media count with |ε| at `hertz`, or else with ε∞.
int correct_edges(const Media& media, int order, std::optional<double> hertz, mesh::Mesh& mesh);

/// The correction makes elements faster, and tilted time bears no speed of 1 / `tilt`. This weakens it where
/// it takes more than half of the medium's margin to that, and a sheet's thickening where it takes half of
/// the rest.
void limit_correction(const Point& tilt, const Media& media, mesh::MeshPart& part);

}  // namespace curlew::dg
