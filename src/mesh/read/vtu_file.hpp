// VTU parsing for the readers of meshes and saved fields. It pulls in VTK, so only they include it.
#pragma once

#include <vtkSmartPointer.h>
#include <vtkUnstructuredGrid.h>

#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/vec3.hpp"

namespace curlew::mesh {

/// Throws an InputError unless the file is whole, its points are finite, and its cells cite only those.
vtkSmartPointer<vtkUnstructuredGrid> parse_vtu(std::string_view content, const Origin& origin);

Point point_of(vtkUnstructuredGrid& grid, vtkIdType index);

/// The Lattice index of each point of a tetrahedral cell, from VTK's own parametric coordinates.
std::vector<int> lattice_places(vtkUnstructuredGrid& grid, vtkIdType cell, int order);

}  // namespace curlew::mesh
