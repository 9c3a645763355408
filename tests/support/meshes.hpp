#pragma once

#include <functional>

#include "mesh/read/mesh_settings.hpp"
#include "mesh/topology/mesh.hpp"
#include "support/namespaces.hpp"

namespace curlew::test {

/// A box with the built-in one's surfaces, but with its vertices numbered at random, so that every pairing
/// of faces and both orientations occur.
struct TestBox {
  std::array<int, 3> cells;
  Bounds bounds{{0, 0, 0}, {1, 1, 1}};
  double jitter = 0;  ///< of the inner vertices, in cells
  unsigned seed = 1;
  std::function<int(const Point& centre)> region = [](const Point& /*centre*/) { return 1; };
  std::optional<double> sheet_at_x;  ///< where surface 7 cuts through

  Mesh operator()() const;
};

/// The mesh with its inside bent by up to `amount` metres, in quadratic elements. The unit cube's faces stay
/// in their planes, and opposite ones stay copies of each other.
std::function<Mesh()> swirled(const std::function<Mesh()>& straight, double amount = 0.05);

/// The mesh with each x from 0 to 1 raised to a power, so that its elements thin out towards x = 0.
std::function<Mesh()> graded(const std::function<Mesh()>& even, double power);

/// The ball of radius 1, in 8 n³ curved elements, with the surface "wall".
Mesh curved_ball(int n, int geometry_order);

/// A mesh of order 1 or 2 as an MSH 2.2 file, after `move` has been applied to its nodes.
std::string as_msh(const Mesh& mesh, const std::function<Point(const Point&)>& move);

double volume_of(const Mesh& mesh);
std::int64_t outer_face_count(const Mesh& mesh);

}  // namespace curlew::test
