#include "io/vtk/cell_files.hpp"

#include <vtkCellData.h>
#include <vtkDoubleArray.h>
#include <vtkNew.h>
#include <vtkRectilinearGrid.h>
#include <vtkUnstructuredGrid.h>
#include <vtkXMLRectilinearGridWriter.h>
#include <vtkXMLUnstructuredGridWriter.h>

#include "core/tetrahedron.hpp"
#include "io/vtk/raw_vtk.hpp"

namespace curlew::io {
namespace {

vtkSmartPointer<vtkDoubleArray> array_of(const std::string& name, const std::vector<double>& values,
                                         const auto& source_of) {
  auto array = vtkSmartPointer<vtkDoubleArray>::New();
  array->SetName(name.c_str());
  array->SetNumberOfValues(std::ssize(values));
  for (vtkIdType i = 0; i < std::ssize(values); ++i) array->SetValue(i, values[source_of(i)]);
  return array;
}

void add(const std::vector<CellArray>& arrays, const auto& source_of, vtkDataSet& data) {
  for (const CellArray& array : arrays) {
    data.GetCellData()->AddArray(array_of(array.name, array.values, source_of));
  }
  data.GetCellData()->SetActiveScalars(arrays.front().name.c_str());
}

}  // namespace

void write_grid_cells(const std::array<std::vector<double>, 3>& edges, const std::vector<CellArray>& arrays,
                      const std::filesystem::path& path) {
  const auto cells = [&](int axis) { return static_cast<int>(edges[axis].size()) - 1; };
  const vtkNew<vtkRectilinearGrid> grid;
  grid->SetDimensions(cells(0) + 1, cells(1) + 1, cells(2) + 1);
  grid->SetXCoordinates(array_of("x", edges[0], std::identity()));
  grid->SetYCoordinates(array_of("y", edges[1], std::identity()));
  grid->SetZCoordinates(array_of("z", edges[2], std::identity()));
  const auto with_x_fastest = [&](vtkIdType i) {
    return (i % cells(0) * cells(1) + i / cells(0) % cells(1)) * cells(2) + i / cells(0) / cells(1);
  };
  add(arrays, with_x_fastest, *grid);
  write_raw_vtk(*vtkNew<vtkXMLRectilinearGridWriter>(), *grid, path);
}

void write_mesh_cells(const std::vector<Point>& vertices,
                      const std::vector<std::array<std::int32_t, 4>>& tetrahedra,
                      const std::vector<CellArray>& arrays, const std::filesystem::path& path) {
  const vtkNew<vtkPoints> points;
  points->SetDataTypeToDouble();
  for (const Point& vertex : vertices) points->InsertNextPoint(vertex.x, vertex.y, vertex.z);
  const vtkNew<vtkUnstructuredGrid> mesh;
  mesh->SetPoints(points);
  mesh->Allocate(std::ssize(tetrahedra));
  for (const auto& [a, b, c, d] : tetrahedra) {
    const bool is_right_handed =
        edges_of({vertices[a], vertices[b], vertices[c], vertices[d]}).jacobian() > 0;
    const std::array<vtkIdType, 4> corners{a, b, is_right_handed ? c : d, is_right_handed ? d : c};
    mesh->InsertNextCell(VTK_TETRA, 4, corners.data());
  }
  add(arrays, std::identity(), *mesh);
  write_raw_vtk(*vtkNew<vtkXMLUnstructuredGridWriter>(), *mesh, path);
}

}  // namespace curlew::io
