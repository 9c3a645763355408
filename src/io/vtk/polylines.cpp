#include "io/vtk/polylines.hpp"

#include <vtkCellArray.h>
#include <vtkCellData.h>
#include <vtkDoubleArray.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkTypeInt64Array.h>
#include <vtkXMLPolyDataWriter.h>

#include "io/vtk/raw_vtk.hpp"

namespace curlew::io {
namespace {

vtkSmartPointer<vtkDoubleArray> view_of(const std::string& name, int components,
                                        const std::vector<double>& values) {
  auto array = vtkSmartPointer<vtkDoubleArray>::New();
  array->SetName(name.c_str());
  array->SetNumberOfComponents(components);
  array->SetArray(const_cast<double*>(values.data()), std::ssize(values), 1);  // VTK only reads it
  return array;
}

}  // namespace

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
