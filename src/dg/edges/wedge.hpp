#pragma once

#include <array>
#include <numbers>
#include <optional>
#include <vector>

#include "core/complex.hpp"
#include "dg/space/media.hpp"

namespace curlew::dg {

/// A mesh edge where two electric or magnetic walls meet, with the ring of elements between them. The walls
/// may be the two sides of one sheet. Curved elements are linearised at the middle of the edge.
///
/// The wedge's frame has its origin there, z along the edge, and x along the first wall. The ring runs
/// anticlockwise. A point of the cross-section is x + jy.
struct Wedge {
  /// One element of the ring, with its two corners off the edge in the wedge's frame.
  struct Sector {
    mesh::GlobalElement element;
    Point first, second;
  };

  std::array<Point, 2> ends;    ///< in the mesh's frame
  std::array<int, 2> vertices;  ///< of those ends
  Tensor axes;                  ///< the rotation from the mesh's frame to the wedge's
  double length;
  std::array<bool, 2> is_electric;  ///< of each wall, which is otherwise magnetic
  std::vector<Sector> sectors;
  double angle;  ///< that the field fills

  bool is_mixed() const { return is_electric[0] != is_electric[1]; }
  /// Meixner's exponent ν in a uniform medium: the field goes as r^(ν - 1).
  double exponent() const { return std::numbers::pi / (is_mixed() ? 2 * angle : angle); }

  /// The facets of a smooth wall turn by less than 32°, and so have an exponent within this of 1.
  static constexpr double smooth_within = 0.15;
  bool is_sharp() const { return exponent() < 1 - smooth_within; }
  bool is_concave() const { return exponent() > 1 + smooth_within; }
};

inline Complex in_cross_section(const Point& point) { return {point.x, point.y}; }

/// The wedges that are sharp, concave or mixed, in an order that depends on the mesh alone. An edge on an
/// absorbing wall or on a port's outer face is no wedge, since the model goes on beyond those.
std::vector<Wedge> find_wedges(const mesh::Mesh& mesh, const Media& media);

/// Whether a face is an electric wall, or else a magnetic one. Empty if it is neither.
std::optional<bool> is_electric_wall(mesh::GlobalFace face, const mesh::Mesh& mesh, const Media& media);

/// Whether the field goes on through a face, as it does through periodic walls, ports and resistive sheets.
bool is_passable(mesh::GlobalFace face, const mesh::Mesh& mesh, const Media& media);

}  // namespace curlew::dg
