// The element sizes of a model's first mesh, from its wavelengths, curvature, edges and gaps.
#pragma once

#include "mesh/model/physical_groups.hpp"
#include "mesh/model/size_field.hpp"

namespace curlew::mesh::model {

/// Adds Gmsh's size fields for the media and the sharp edges to the script's list `curlew_sizes`. Returns the
/// sizes that curved faces and point sources need.
SizeField write_first_sizes(const Assembly& assembly, const PhysicalGroups& groups, const Purpose& purpose,
                            GeoScript& script);

/// Roughly how many tetrahedra the wavelengths ask for.
double elements_for_the_waves(const Assembly& assembly, const PhysicalGroups& groups, const Purpose& purpose);

}  // namespace curlew::mesh::model
