#include "tally/scoring/cells.hpp"

#include <fmt/format.h>

#include <numeric>

#include "mesh/read/load_mesh.hpp"
#include "parallel/archive.hpp"
#include "tally/scoring/walk_mesh.hpp"

namespace curlew::tally {
namespace {

void warn_if_it_misses_the_curves(const mesh::Mesh& mesh, const WalkMesh& walk, Log& log) {
  double worst = 0;
  for (std::size_t cell = 0; cell < walk.elements.size(); ++cell) {
    const element::CurvedShape* const shape = mesh.curved_shape(mesh[walk.elements[cell]]);
    if (shape != nullptr) worst = std::max(worst, std::abs(walk.volumes[cell] / shape->volume() - 1));
  }
  if (worst < 0.02) return;
  log.warn(
      fmt::format("{}: a tally follows curved elements by straight pieces, whose volume is off by up to "
                  "{:.0f}% here. Each flux and volume is that of the pieces.",
                  mesh.outline.source, 100 * worst));
}

}  // namespace

Cells::Cells(const CellSettings& settings, device::Device& device, const parallel::Communicator& ranks,
             Log& log)
    : tables_(std::in_place, device) {
  if (const auto* edges = std::get_if<GridEdges>(&settings)) {
    ranks.together([&] { take_grid(*edges); });
  } else {
    take_mesh(std::get<mesh::MeshSettings>(settings), ranks, log);
  }
}

Cells::Cells(mesh::Mesh mesh)
    : view_(MeshCells{}), count_(mesh.size()), mesh_(std::move(mesh)), cells_of_elements_(count_) {
  std::iota(cells_of_elements_.begin(), cells_of_elements_.end(), 0);
  for (const mesh::Tetrahedron& element : mesh_.tetrahedra) {
    const element::CurvedShape* const shape = mesh_.curved_shape(element);
    volumes_.push_back(shape != nullptr ? shape->volume() : volume_of(mesh_.corners(element)));
  }
}

void Cells::take_grid(const GridEdges& edges) {
  edges_ = edges;
  GridCells grid{};
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<double>& own = edges[axis];
    grid.bounds.min[axis] = own.front();
    grid.bounds.max[axis] = own.back();
    grid.edges[axis] = tables_->keep(own).data();
    grid.counts[axis] = static_cast<int>(own.size()) - 1;
    double widest = 0;
    for (std::size_t i = 1; i < own.size(); ++i) {
      fine_size_ = std::min(fine_size_, own[i] - own[i - 1]);
      widest = std::max(widest, own[i] - own[i - 1]);
    }
    grid.diameter = std::hypot(grid.diameter, widest);
  }
  count_ = grid.counts[0] * grid.counts[1] * grid.counts[2];
  view_ = grid;
}

void Cells::take_mesh(const mesh::MeshSettings& settings, const parallel::Communicator& ranks, Log& log) {
  WalkMesh walk;
  ranks.on_root([&] {
    mesh_ = load_mesh(settings, log);
    walk = walk_mesh_of(mesh_);
    warn_if_it_misses_the_curves(mesh_, walk, log);
    volumes_ = walk.volumes;
    cells_of_elements_.resize(mesh_.size());
    for (int cell = 0; cell < mesh_.size(); ++cell) cells_of_elements_[walk.elements[cell].value()] = cell;
  });
  if (ranks.size() > 1) {
    std::string message = parallel::to_message(std::move(walk));
    ranks.broadcast(message);
    walk = parallel::from_message<WalkMesh>(message);
  }
  ranks.together([&] {
    view_ = MeshCells{walk.bounds,
                      tables_->keep(walk.vertices).data(),
                      tables_->keep(walk.tets).data(),
                      tables_->keep(walk.links).data(),
                      tables_->keep(walk.all),
                      tables_->keep(walk.outer),
                      walk.tet_bits,
                      walk.margin};
  });
  count_ = static_cast<std::int32_t>(walk.volumes.size());
  const auto small = walk.volumes.begin() + count_ / 100;  // the first percentile, which skips slivers
  std::nth_element(walk.volumes.begin(), small, walk.volumes.end());
  fine_size_ = std::cbrt(*small);
}

Cells::Row Cells::row(std::int32_t index) const {
  if (std::holds_alternative<MeshCells>(view_)) {
    const mesh::Tetrahedron& element = mesh_.tetrahedra[index];
    const std::int32_t cell = cells_of_elements_[index];
    return {cell, mesh_.shape(element).position(element_centre), volumes_[cell], element.tag};
  }
  Row row{index, {}, 1, std::nullopt};
  std::size_t rest = index;
  for (int axis = 2; axis >= 0; --axis) {
    const double* const edge = &edges_[axis][rest % (edges_[axis].size() - 1)];
    rest /= edges_[axis].size() - 1;
    row.centre[axis] = std::midpoint(edge[0], edge[1]);
    row.volume *= edge[1] - edge[0];
  }
  return row;
}

void Cells::write(std::filesystem::path stem, const std::vector<io::CellArray>& arrays) const {
  if (std::holds_alternative<GridCells>(view_)) {
    return io::write_grid_cells(edges_, arrays, stem.concat(".vtr"));
  }
  std::vector<std::array<std::int32_t, 4>> tetrahedra;
  tetrahedra.reserve(count_);
  for (const mesh::Tetrahedron& element : mesh_.tetrahedra) tetrahedra.push_back(element.vertices);
  io::write_mesh_cells(mesh_.vertices, tetrahedra, arrays, stem.concat(".vtu"));
}

}  // namespace curlew::tally
