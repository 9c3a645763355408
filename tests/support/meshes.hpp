#pragma once

#include <functional>

#include "mesh/mesh.hpp"
#include "mesh/mesh_settings.hpp"

namespace curlew::test {

/// A box with the built-in one's surfaces, but with its vertices numbered at random, so that every pairing
/// of faces and both orientations occur.
struct TestBox {
  std::array<int, 3> cells;
  Bounds bounds{{0, 0, 0}, {1, 1, 1}};
  double jitter = 0;  ///< of the inner vertices, in cells
  unsigned seed = 1;
  std::function<int(const Point& centre)> region = [](const Point& /*centre*/) { return 1; };

  Mesh operator()() const;
};

double volume_of(const Mesh& mesh);
std::int64_t outer_face_count(const Mesh& mesh);

}  // namespace curlew::test
