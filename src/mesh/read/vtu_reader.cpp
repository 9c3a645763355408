#include <fmt/format.h>
#include <vtkCellData.h>
#include <vtkCellTypes.h>
#include <vtkDataArray.h>
#include <vtkGenericCell.h>
#include <vtkNew.h>

#include <algorithm>

#include "core/text.hpp"
#include "mesh/read/readers.hpp"
#include "mesh/read/vtu_file.hpp"

namespace curlew::mesh {
namespace {

/// Finds the cell array of group numbers: one with a usual name, or else the only integer array.
vtkDataArray* find_group_array(vtkCellData& cell_data, const MeshBuilder& builder, Log& log) {
  const std::vector<std::string> usual_names{"gmsh:physical", "cellentityids", "blockid",  "materialids",
                                             "materialid",    "material",      "regionid", "region",
                                             "attribute",     "medit:ref"};
  std::vector<vtkDataArray*> of_whole_numbers;
  std::vector<std::string> names;
  vtkDataArray* named = nullptr;
  auto best = usual_names.end();
  for (int i = 0; i < cell_data.GetNumberOfArrays(); ++i) {
    vtkDataArray* const array = cell_data.GetArray(i);
    if (array == nullptr || array->GetName() == nullptr || array->GetNumberOfComponents() != 1) continue;
    const std::string name = lower_case(array->GetName());
    if (const auto found = std::find(usual_names.begin(), best, name); found != best) {
      best = found;
      named = array;
    }
    const bool is_bookkeeping = name.starts_with("vtk") || name.starts_with("global");
    if (is_bookkeeping || array->GetDataType() == VTK_FLOAT || array->GetDataType() == VTK_DOUBLE) continue;
    of_whole_numbers.push_back(array);
    names.push_back(excerpt(array->GetName()));
  }
  if (named == nullptr && of_whole_numbers.size() > 1) {
    log.warn(fmt::format(
        R"({}: any of {} might number the regions, so none is used. Name the right one "region".)",
        builder.source(), listed(enclosed(names, '"'), "or")));
  }
  return named == nullptr && of_whole_numbers.size() == 1 ? of_whole_numbers[0] : named;
}

class CellReader {
 public:
  CellReader(vtkUnstructuredGrid& grid, vtkDataArray* groups, MeshBuilder& builder)
      : grid_(grid), groups_(groups), builder_(builder) {}

  void read(vtkIdType index) {
    grid_.GetCellPoints(index, ids_);
    const int type = grid_.GetCellType(index);
    if (!dimensions_.contains(type)) dimensions_[type] = dimension_of(type, index);
    if (type == VTK_TETRA || type == VTK_QUADRATIC_TETRA || type == VTK_LAGRANGE_TETRAHEDRON) {
      builder_.add_tetrahedron(ElementTag{index}, in_lattice_order(index),
                               group_of(index, builder_.regions()));
    } else if (type == VTK_TRIANGLE || type == VTK_QUADRATIC_TRIANGLE || type == VTK_LAGRANGE_TRIANGLE) {
      if (ids_->GetNumberOfIds() < 3) refuse_node_count(index);
      builder_.add_triangle({vertex(0), vertex(1), vertex(2)}, group_of(index, builder_.surfaces()));
    } else if (dimensions_.at(type) == 3) {
      builder_.note_other_shape(fmt::format("of type {}", vtkCellTypes::GetClassNameFromTypeId(type)));
    }
  }

 private:
  std::int32_t vertex(int i) const { return static_cast<std::int32_t>(ids_->GetId(i)); }

  int dimension_of(int type, vtkIdType index) const {
    const auto cell = vtkSmartPointer<vtkCell>::Take(vtkGenericCell::InstantiateCell(type));
    if (cell == nullptr) {
      builder_.fail("cell {} has the unknown type {}. Export the mesh again.", index, type);
    }
    return cell->GetCellDimension();
  }

  [[noreturn]] void refuse_node_count(vtkIdType index) const {
    builder_.fail("cell {} has {} points, which is no whole element of order 1 to {}. Export the mesh again.",
                  index, ids_->GetNumberOfIds(), element::CurvedShape::highest_geometry_order);
  }

  std::vector<std::int32_t> in_lattice_order(vtkIdType index) {
    const auto count = static_cast<int>(ids_->GetNumberOfIds());
    const std::optional<int> order = element::CurvedShape::order_with(count);
    const int type = grid_.GetCellType(index);
    if (!order || (type == VTK_TETRA && order != 1) || (type == VTK_QUADRATIC_TETRA && order != 2)) {
      refuse_node_count(index);
    }

    std::vector<int>& places = places_[{type, count}];
    if (places.empty()) places = lattice_places(grid_, index, *order);
    std::vector<std::int32_t> vertices(count);
    for (int i = 0; i < count; ++i) vertices[places[i]] = vertex(i);
    return vertices;
  }

  GroupSet group_of(vtkIdType index, Groups& groups) const {
    if (groups_ == nullptr) return GroupSet{0};
    const double number = groups_->GetComponent(index, 0);
    if (number != std::floor(number) || number > std::numeric_limits<int>::max()) {
      builder_.fail(R"(cell {} has {} in "{}", which must number its group. Make that array whole numbers.)",
                    index, number, excerpt(groups_->GetName()));
    }
    return number > 0 ? groups.set_of({static_cast<int>(number)}) : GroupSet{0};
  }

  vtkUnstructuredGrid& grid_;
  vtkDataArray* groups_;
  MeshBuilder& builder_;
  vtkNew<vtkIdList> ids_;
  std::map<int, int> dimensions_;                           // by cell type
  std::map<std::pair<int, int>, std::vector<int>> places_;  // by cell type and count of points
};

}  // namespace

void read_vtu(std::string_view content, MeshBuilder& builder, Log& log) {
  const vtkSmartPointer<vtkUnstructuredGrid> grid = parse_vtu(content, Origin{builder.source()});
  for (vtkIdType index = 0; index < grid->GetNumberOfPoints(); ++index) {
    builder.add_node(index, point_of(*grid, index));
  }

  vtkDataArray* const groups = find_group_array(*grid->GetCellData(), builder, log);
  log.info(groups != nullptr
               ? fmt::format(R"(groups: from the cell array "{}")", excerpt(groups->GetName()))
               : R"(groups: none, as no cell array is named "region" or is the only one of integers)");
  CellReader cells(*grid, groups, builder);
  for (vtkIdType index = 0; index < grid->GetNumberOfCells(); ++index) cells.read(index);
}

}  // namespace curlew::mesh
