#include "output/lagrange_piece.hpp"

#include <vtkCellArray.h>
#include <vtkDoubleArray.h>
#include <vtkFloatArray.h>
#include <vtkLagrangeTetra.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkPoints.h>
#include <vtkUnstructuredGrid.h>
#include <vtkXMLUnstructuredGridWriter.h>

#include <algorithm>

#include "output/raw_vtk.hpp"

namespace curlew {
namespace {

/// For each point, the one that takes its place when corners 1 and 2 change places.
std::vector<int> mirror_images(const std::vector<Barycentric>& points) {
  std::vector<int> images;
  for (const Barycentric& point : points) {
    const auto image = std::find_if(points.begin(), points.end(), [&](const Barycentric& other) {
      return other[1] == point[2] && other[2] == point[1] && other[3] == point[3];
    });
    images.push_back(static_cast<int>(image - points.begin()));
  }
  return images;
}

template <class Array>
vtkSmartPointer<Array> vector_array(const char* name, vtkIdType size) {
  auto array = vtkSmartPointer<Array>::New();
  array->SetName(name);
  array->SetNumberOfComponents(3);
  if (!array->Resize(size)) throw std::bad_alloc();
  array->SetNumberOfTuples(size);
  return array;
}

template <class Array>
void set_vector(Array& array, vtkIdType index, const Vec3<double>& value) {
  for (int axis = 0; axis < 3; ++axis) {
    array.SetTypedComponent(index, axis, static_cast<typename Array::ValueType>(value[axis]));
  }
}

template <class Array>
void add_fields(vtkUnstructuredGrid& grid, const FieldArrays& arrays,
                const LagrangePiece::CellFields& fields) {
  for (int suffix = 0; suffix < std::ssize(arrays.suffixes); ++suffix) {
    const auto e = vector_array<Array>(("E" + arrays.suffixes[suffix]).c_str(), grid.GetNumberOfPoints());
    const auto h = vector_array<Array>(("H" + arrays.suffixes[suffix]).c_str(), grid.GetNumberOfPoints());
    vtkIdType point = 0;
    for (int cell = 0; cell < grid.GetNumberOfCells(); ++cell) {
      for (const EH<double>& value : fields(cell, suffix)) {
        set_vector(*e, point, value.E);
        set_vector(*h, point++, value.H);
      }
    }
    grid.GetPointData()->AddArray(e);
    grid.GetPointData()->AddArray(h);
  }
  grid.GetPointData()->SetActiveVectors(grid.GetPointData()->GetArrayName(0));
}

}  // namespace

std::vector<Barycentric> lagrange_points(int order) {
  std::vector<Barycentric> points((order + 1) * (order + 2) * (order + 3) / 6);
  for (std::size_t i = 0; i < points.size(); ++i) {
    std::array<vtkIdType, 4> index{};  // r, s, t, and what is left
    vtkLagrangeTetra::BarycentricIndex(static_cast<vtkIdType>(i), index.data(), order);
    const auto weight = [&](int entry) { return static_cast<double>(index[entry]) / order; };
    points[i] = {weight(3), weight(0), weight(1), weight(2)};
  }
  return points;
}

struct LagrangePiece::Grid {
  vtkNew<vtkUnstructuredGrid> cells;
  FieldArrays arrays{};
};

LagrangePiece::LagrangePiece(int order, int cells, const std::function<Shape(int cell)>& shapes,
                             FieldArrays arrays)
    : grid_(std::make_unique<Grid>()) {
  const std::vector<Barycentric> reference = lagrange_points(order);
  const std::vector<int> images = mirror_images(reference);
  const auto per_cell = static_cast<int>(reference.size());
  grid_->arrays = std::move(arrays);

  const vtkIdType point_count = vtkIdType{cells} * per_cell;
  const auto positions = vector_array<vtkDoubleArray>("Points", point_count);
  vtkNew<vtkCellArray> connectivity;
  if (point_count < VTK_TYPE_INT32_MAX) connectivity->Use32BitStorage();
  if (!connectivity->AllocateExact(cells, point_count)) throw std::bad_alloc();
  std::vector<vtkIdType> ids(per_cell);
  for (int cell = 0; cell < cells; ++cell) {
    const Shape shape = shapes(cell);
    const bool is_flipped = edges_of(shape.corners()).jacobian() < 0;
    const vtkIdType first = vtkIdType{cell} * per_cell;
    for (int i = 0; i < per_cell; ++i) {
      set_vector(*positions, first + i, shape.position(reference[i]));
      ids[i] = first + (is_flipped ? images[i] : i);
    }
    connectivity->InsertNextCell(per_cell, ids.data());
  }
  vtkNew<vtkPoints> points;
  points->SetData(positions);
  grid_->cells->SetPoints(points);
  grid_->cells->SetCells(VTK_LAGRANGE_TETRAHEDRON, connectivity);
}

LagrangePiece::~LagrangePiece() = default;

void LagrangePiece::write(const std::filesystem::path& path, const CellFields& fields) {
  if (grid_->arrays.in_double) {
    add_fields<vtkDoubleArray>(*grid_->cells, grid_->arrays, fields);
  } else {
    add_fields<vtkFloatArray>(*grid_->cells, grid_->arrays, fields);
  }

  write_raw_vtk(*vtkNew<vtkXMLUnstructuredGridWriter>(), *grid_->cells, path);
  grid_->cells->GetPointData()->Initialize();
}

}  // namespace curlew
