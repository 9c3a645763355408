#pragma once

#include "core/log.hpp"
#include "device/buffer.hpp"
#include "io/vtk/cell_files.hpp"
#include "mesh/topology/mesh.hpp"
#include "parallel/communicator.hpp"
#include "tally/scoring/grid_walk.hpp"
#include "tally/scoring/mesh_walk.hpp"
#include "tally/settings.hpp"

namespace curlew::tally {

/// The cells that a tally scores in: a grid or a mesh, replicated on each rank's device.
class Cells {
 public:
  using View = std::variant<GridCells, MeshCells>;

  /// One cell as results list it.
  struct Row {
    std::int32_t cell;
    Point centre;
    double volume;
    std::optional<mesh::ElementTag> tag;
  };

  /// Collective.
  Cells(const CellSettings& settings, device::Device& device, const parallel::Communicator& ranks, Log& log);

  /// Takes the root's mesh only to write results. There is no view to score in.
  explicit Cells(mesh::Mesh mesh);

  const View& view() const { return view_; }
  std::int32_t count() const { return count_; }
  /// The size of a small cell, in metres.
  double fine_size() const { return fine_size_; }

  /// How far a chord may be from the track that it stands for.
  double sagitta() const { return 1e-3 * fine_size_; }

  /// This and `write` are for the root only. Rows follow the mesh's file or, in a grid, have z fastest.
  Row row(std::int32_t index) const;
  /// Writes a .vtr or a .vtu file, and adds that extension to `stem`. The arrays are indexed by row.
  void write(std::filesystem::path stem, const std::vector<io::CellArray>& arrays) const;

 private:
  void take_grid(const GridEdges& edges);
  void take_mesh(const mesh::MeshSettings& settings, const parallel::Communicator& ranks, Log& log);

  std::optional<device::DeviceTables> tables_;
  View view_;
  std::int32_t count_ = 0;
  double fine_size_ = Bounds::infinity;
  GridEdges edges_;
  mesh::Mesh mesh_;
  std::vector<std::int32_t> cells_of_elements_;
  std::vector<double> volumes_;
};

}  // namespace curlew::tally
