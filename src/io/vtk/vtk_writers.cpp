// The files that VTK's own writers make.
#include <fcntl.h>
#include <vtkCallbackCommand.h>
#include <vtkCellArray.h>
#include <vtkCellData.h>
#include <vtkDoubleArray.h>
#include <vtkErrorCode.h>
#include <vtkExecutive.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkRectilinearGrid.h>
#include <vtkTypeInt64Array.h>
#include <vtkUnstructuredGrid.h>
#include <vtkXMLPolyDataWriter.h>
#include <vtkXMLRectilinearGridWriter.h>
#include <vtkXMLUnstructuredGridWriter.h>

#include <algorithm>
#include <cerrno>

#include "core/tetrahedron.hpp"
#include "io/files/descriptor.hpp"
#include "io/files/files.hpp"
#include "io/vtk/cell_files.hpp"
#include "io/vtk/polylines.hpp"
#include "io/vtk/vtk_padding.hpp"

namespace curlew::io {
namespace {

/// Inserts the VtkPadding by shifting the data within the file, which may be too large to hold in memory.
void pad(const std::filesystem::path& path) {
  Descriptor file(path, O_RDWR);
  if (!file.is_open()) throw_write_error(path, errno);
  std::string block(std::size_t{1} << 20, ' ');
  const auto [place, blanks] = padding_for_vtk({block.data(), file.read(0, block.data(), block.size())});
  const auto first = static_cast<std::int64_t>(place);
  for (std::int64_t end = file.size(); end > first;) {
    const std::int64_t count = std::min<std::int64_t>(end - first, std::ssize(block));
    end -= count;
    file.write(end + static_cast<std::int64_t>(blanks), {block.data(), file.read(end, block.data(), count)});
  }
  file.write(first, std::string(blanks, ' '));
  file.close();
}

/// Writes uncompressed binary, since compression is slow and gains little here. Throws if it fails.
void write_raw_vtk(vtkXMLWriter& writer, vtkDataObject& data, const std::filesystem::path& path) {
  writer.SetFileName(path.c_str());
  writer.SetInputData(&data);
  writer.SetDataModeToAppended();
  writer.EncodeAppendedDataOff();
  writer.SetCompressorTypeToNone();
  writer.SetHeaderTypeToUInt64();
  // An observer stops VTK from printing errors itself.
  const vtkNew<vtkCallbackCommand> listener;
  writer.AddObserver(vtkCommand::ErrorEvent, listener);
  writer.GetExecutive()->AddObserver(vtkCommand::ErrorEvent, listener);
  errno = 0;
  if (writer.Write() != 1 || writer.GetErrorCode() != vtkErrorCode::NoError) {
    throw_write_error(path, errno != 0 ? errno : EIO);
  }
  pad(path);
}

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

vtkSmartPointer<vtkDoubleArray> view_of(const std::string& name, int components,
                                        const std::vector<double>& values) {
  auto array = vtkSmartPointer<vtkDoubleArray>::New();
  array->SetName(name.c_str());
  array->SetNumberOfComponents(components);
  array->SetArray(const_cast<double*>(values.data()), std::ssize(values), 1);  // VTK only reads it
  return array;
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
                      const std::vector<CellArray>& arrays, const std::filesystem::path& path,
                      const std::vector<std::array<std::int32_t, 3>>& triangles) {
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
  for (const auto& [a, b, c] : triangles) {
    mesh->InsertNextCell(VTK_TRIANGLE, 3, std::array<vtkIdType, 3>{a, b, c}.data());
  }
  add(arrays, std::identity(), *mesh);
  write_raw_vtk(*vtkNew<vtkXMLUnstructuredGridWriter>(), *mesh, path);
}

void write_polylines(const Polylines& lines, const std::filesystem::path& path) {
  const vtkNew<vtkPoints> points;
  points->SetData(view_of("Points", 3, lines.points));
  const vtkNew<vtkCellArray> cells;
  const vtkNew<vtkTypeInt64Array> ids;
  ids->SetName("id");
  vtkIdType first = 0;
  for (std::size_t line = 0; line < lines.sizes.size(); ++line) {
    // A line needs two points, even where it ends as it starts.
    const auto size = static_cast<int>(lines.sizes[line]);
    cells->InsertNextCell(std::max(size, 2));
    for (int i = 0; i < std::max(size, 2); ++i) cells->InsertCellPoint(first + std::min(i, size - 1));
    first += size;
    ids->InsertNextValue(lines.ids[line]);
  }
  for (vtkIdType point = 0; lines.sizes.empty() && point < std::ssize(lines.ids); ++point) {
    cells->InsertNextCell(1, &point);
    ids->InsertNextValue(lines.ids[point]);
  }
  const vtkNew<vtkPolyData> data;
  data->SetPoints(points);
  if (lines.triangles.empty()) {
    lines.sizes.empty() ? data->SetVerts(cells) : data->SetLines(cells);
    data->GetCellData()->AddArray(ids);
  } else {
    for (const auto& [a, b, c] : lines.triangles) cells->InsertNextCell({a, b, c});
    data->SetPolys(cells);
  }
  for (const Polylines::Array& array : lines.point_arrays) {
    data->GetPointData()->AddArray(view_of(array.name, array.components, array.values));
  }
  write_raw_vtk(*vtkNew<vtkXMLPolyDataWriter>(), *data, path);
}

}  // namespace curlew::io
