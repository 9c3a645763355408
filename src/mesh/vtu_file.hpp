// What the readers of meshes and of saved fields share. It brings VTK's headers, so only they include it.
#pragma once

#include <vtkSmartPointer.h>
#include <vtkUnstructuredGrid.h>

#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/vec3.hpp"

namespace curlew {

/// Throws an InputError unless the file is whole, its points are finite, and its cells cite only those.
vtkSmartPointer<vtkUnstructuredGrid> parse_vtu(std::string_view content, const Origin& origin);

Point point_of(vtkUnstructuredGrid& grid, vtkIdType index);

/// Where each point of a tetrahedral cell of that order stands in the Lattice, as VTK itself says.
std::vector<int> lattice_places(vtkUnstructuredGrid& grid, vtkIdType cell, int order);

}  // namespace curlew
