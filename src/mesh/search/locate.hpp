#pragma once

#include <optional>

#include "core/box_tree.hpp"
#include "mesh/partition/mesh_part.hpp"
#include "parallel/communicator.hpp"

namespace curlew::mesh {

struct PointInElement {
  LocalElement element;
  Barycentric weights;
};

/// Locates a point, in metres. Only the rank that owns it gets a result. On a face, edge or vertex, the
/// lowest global element number wins. If no element holds it, all ranks throw an error that cites `origin`.
std::optional<PointInElement> locate(const Point& point, const Origin& origin, const MeshPart& part,
                                     const parallel::Communicator& ranks);

/// Locates many points, as `locate` does one. The part must outlive it.
class Locator {
 public:
  struct Found {
    bool is_in_the_mesh;
    std::optional<PointInElement> own;
  };

  explicit Locator(const MeshPart& part);
  /// Collective: all ranks must pass the same points.
  std::vector<Found> operator()(const std::vector<Point>& points, const parallel::Communicator& ranks) const;

  struct Address {
    int rank;
    PointInElement point;  ///< on that rank
  };
  /// Collective: each rank passes its own points, which go only to the ranks that might have them. A point
  /// outside the mesh gets no address.
  std::vector<std::optional<Address>> find_anywhere(const std::vector<Point>& points,
                                                    const parallel::Communicator& ranks) const;

 private:
  const MeshPart* part_;
  Bounds bounds_;
  BoxTree tree_;
};

}  // namespace curlew::mesh
