#include "mesh/read/saved_fields.hpp"

#include <fmt/format.h>
#include <vtkDataArray.h>
#include <vtkNew.h>
#include <vtkPointData.h>

#include <functional>
#include <map>

#include "core/text.hpp"
#include "element/lattice.hpp"
#include "element/node_counts.hpp"
#include "io/files/files.hpp"
#include "mesh/read/vtu_file.hpp"
#include "parallel/gather.hpp"

namespace curlew::mesh {
namespace {

class VectorArray {
 public:
  VectorArray(vtkUnstructuredGrid& grid, const char* name, const Origin& file)
      : array_(grid.GetPointData()->GetArray(name)), file_(file) {
    if (array_ == nullptr || array_->GetNumberOfComponents() != 3) {
      throw InputError(
          file, fmt::format(R"(it has no point array "{}" of vectors. Give the output of a "{}" monitor.)",
                            name, name[1] == 0 ? "fields" : "spectrum"));
    }
  }

  Vec3<double> operator[](vtkIdType point) const {
    std::array<double, 3> value{};
    array_->GetTuple(point, value.data());
    if (!std::isfinite(value[0] + value[1] + value[2])) {
      throw InputError(file_, fmt::format("{} is not finite at point {}. Choose an earlier frame.",
                                          array_->GetName(), point));
    }
    return {value[0], value[1], value[2]};
  }

 private:
  vtkDataArray* array_;
  const Origin& file_;
};

int order_of(vtkUnstructuredGrid& grid, vtkIdType cell, vtkIdType points, const Origin& file) {
  const std::optional<int> order =
      element::CurvedShape::order_with(static_cast<int>(points), element::highest_order);
  const int type = grid.GetCellType(cell);
  if (order && (type == VTK_LAGRANGE_TETRAHEDRON || (type == VTK_TETRA && order == 1) ||
                (type == VTK_QUADRATIC_TETRA && order == 2))) {
    return *order;
  }
  throw InputError(
      file,
      fmt::format(R"(cell {} is no tetrahedron of order 1 to {}. Give the output of a "fields" monitor.)",
                  cell, element::highest_order));
}

void read_piece(const std::filesystem::path& file, const Origin& origin,
                const std::vector<std::string>& suffixes,
                const std::function<void(SavedFields::Cell)>& take) {
  const Origin name{file.string()};
  const vtkSmartPointer<vtkUnstructuredGrid> grid = parse_vtu(io::read_file(file, origin), name);
  std::vector<std::pair<VectorArray, VectorArray>> arrays;
  for (const std::string& suffix : suffixes) {
    const VectorArray e(*grid, ("E" + suffix).c_str(), name);
    arrays.emplace_back(e, VectorArray(*grid, ("H" + suffix).c_str(), name));
  }
  const vtkNew<vtkIdList> ids;
  std::map<std::pair<int, int>, std::vector<int>> places_by_kind;
  for (vtkIdType index = 0; index < grid->GetNumberOfCells(); ++index) {
    grid->GetCellPoints(index, ids);
    const int order = order_of(*grid, index, ids->GetNumberOfIds(), name);
    std::vector<int>& places = places_by_kind[{grid->GetCellType(index), order}];
    if (places.empty()) places = lattice_places(*grid, index, order);

    std::vector<Point> nodes(places.size());
    std::vector<EH<double>> fields(places.size() * arrays.size());
    for (int i = 0; i < std::ssize(places); ++i) {
      nodes[places[i]] = point_of(*grid, ids->GetId(i));
      for (std::size_t place = places[i]; const auto& [e, h] : arrays) {
        fields[place] = {e[ids->GetId(i)], h[ids->GetId(i)]};
        place += places.size();
      }
    }
    SavedFields::Cell cell{element::CurvedShape(std::move(nodes)), false, std::move(fields)};
    cell.is_curved = element::CurvedShape(cell.nodes).flatten_slight_bulges();
    take(std::move(cell));
  }
}

}  // namespace

SavedFields::SavedFields(const SavedFrame& frame, const Bounds& wanted,
                         const std::vector<std::string>& suffixes)
    : origin_(frame.origin) {
  const FrameFiles files = find_frame(frame);
  time_ = files.time;
  for (const std::filesystem::path& file : files.pieces) {
    read_piece(file, origin_, suffixes, [&](Cell cell) {
      if (cell.shape().loose_bounds().overlaps(wanted)) cells_.push_back(std::move(cell));
    });
  }
  index_cells();
}

SavedFields::SavedFields(const SavedFrame& frame, const Bounds& wanted, const parallel::Communicator& ranks)
    : origin_(frame.origin) {
  const FrameFiles files = ranks.make_together([&] { return find_frame(frame); });
  time_ = files.time;
  const std::vector<Bounds> boxes = ranks.all_gather(wanted);
  for (std::size_t first = 0; first < files.pieces.size(); first += ranks.size()) {
    std::vector<std::vector<Cell>> lists(ranks.size());
    ranks.together([&] {
      if (first + ranks.rank() >= files.pieces.size()) return;
      read_piece(files.pieces[first + ranks.rank()], origin_, {""}, [&](const Cell& cell) {
        const Bounds own = cell.shape().loose_bounds();
        for (int rank = 0; rank < ranks.size(); ++rank) {
          if (own.overlaps(boxes[rank])) lists[rank].push_back(cell);
        }
      });
    });
    for (std::vector<Cell>& list : all_to_all(ranks, std::move(lists))) {
      std::move(list.begin(), list.end(), std::back_inserter(cells_));
    }
  }
  ranks.together([&] { index_cells(); });
}

void SavedFields::index_cells() {
  std::vector<Bounds> boxes;
  boxes.reserve(cells_.size());
  for (const Cell& cell : cells_) boxes.push_back(cell.shape().loose_bounds());
  tree_ = BoxTree(boxes);
}

EH<double> SavedFields::at(const Point& point, const Point& just_inside, std::size_t suffix) const {
  // How far to extrapolate, in cell heights. Two meshes of one model differ along its curved walls.
  constexpr double farthest_overshoot = 0.5;
  const Cell* best = nullptr;
  double least_overshoot = farthest_overshoot;
  tree_.for_each_around(just_inside, [&](int index) {
    if (least_overshoot < 0) return;
    const double own = overshoot(cells_[index].shape().weights_of(just_inside));
    if (!(own < least_overshoot)) return;
    least_overshoot = own;
    best = &cells_[index];
  });
  if (best == nullptr) {
    throw InputError(
        origin_,
        fmt::format("these fields do not reach the point {} m of the mesh. They must cover all of it: "
                    "check that both runs have the same model and length_unit.",
                    format_point(point)));
  }
  double known = overshoot_;
  while (known < least_overshoot && !overshoot_.compare_exchange_weak(known, least_overshoot)) {
  }
  EH<double> sum{};
  element::Lattice::of_order(best->nodes.order())
      .for_each_polynomial(best->shape().weights_of(point),
                           [&](std::size_t node, double value, const Point& /*slopes*/) {
                             sum = sum + value * best->fields[suffix * best->nodes.nodes().size() + node];
                           });
  return sum;
}

}  // namespace curlew::mesh
