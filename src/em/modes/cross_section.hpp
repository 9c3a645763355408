#pragma once

#include <array>
#include <map>
#include <vector>

#include "dg/space/face_shape.hpp"
#include "dg/space/surface.hpp"

namespace curlew::em {

/// Triangles on a port's faces, and the walls along their edges.
struct Triangulation {
  struct Cell {
    int face;
    /// Sorted as an EdgeKey sorts its ends, so that neighbours agree on the direction of each edge.
    std::array<Point, 3> vertices;
    std::array<element::FacePoint, 3> corners;  ///< on the face

    /// The edge opposite a corner.
    mesh::EdgeKey edge(int corner) const { return {vertices[(corner + 1) % 3], vertices[(corner + 2) % 3]}; }
    element::FacePoint on_face(const element::FacePoint& point) const;
  };

  struct Wall {
    /// An open side counts as magnetic. A film is a resistive sheet.
    enum class Kind { metal, magnetic, film } kind;
    const dg::Boundary* along_the_line = nullptr;  ///< null for the end wall around a port
    int conductor = -1;                            ///< of metal
    /// 1 for the edge that ends at the rim of a sheet, 2 for the next, and otherwise 0.
    int layer = 0;
    double ungraded_length = 0;  ///< in metres
  };

  std::vector<Cell> cells;
  std::map<mesh::EdgeKey, Wall> walls;

  /// By how much each layer of `graded` is smaller than the one around it.
  static constexpr double grading = 0.2;
  /// Refines geometrically towards the vertices at which the fields are singular.
  Triangulation graded() const;
};

/// The flat end of a line. Its own lengths are in units of `size`, and its vectors lie along `axes`.
struct CrossSection {
  /// Throws an InputError unless the surface is the end of a uniform line. This rank must have all of it.
  CrossSection(const dg::Surface& surface, const dg::Discretisation& space);

  /// All conductors but the last, which is the ground.
  int signal_conductors() const { return std::max(static_cast<int>(conductors.size()) - 1, 0); }
  /// Whether the signal conductors are alike two by two, and unlike the ground.
  bool has_pairs() const;

  /// The derivatives of the position along a cell's edges from corner 0, as {∂x, ∂y} for each edge.
  std::array<std::array<double, 2>, 2> tangents(const Triangulation::Cell& cell,
                                                const element::FacePoint& point) const;
  std::array<double, 2> in_plane(const Point& vector) const {
    return {dot(vector, axes[0]), dot(vector, axes[1])};
  }
  Point position(int face, const element::FacePoint& point) const {
    return faces[face].element.position(element::on_face(faces[face].face, point));
  }

  /// A face's ε, or a part of it, and its μ. They allow for the thickness of sheets.
  Tensor electric(int face, const Tensor& part) const {
    return factors[face].electric * part * factors[face].electric;
  }
  Tensor permittivity(int face) const { return electric(face, materials[face]->permittivity.tensor()); }
  Tensor permeability(int face) const {
    return factors[face].magnetic * materials[face]->permeability.tensor() * factors[face].magnetic;
  }

  /// How much longer the thickness makes a face along a unit vector with these two components.
  double stretch(int face, double first, double second) const;

  struct Factors {
    Tensor electric, magnetic;
    mesh::Thickening thickening;
  };

  Origin origin;
  std::vector<dg::FaceShape> faces;
  std::vector<Factors> factors;
  std::vector<const dg::Material*> materials;  ///< of each face
  Point centre, normal;                        ///< which leaves the mesh
  std::array<Point, 2> axes;                   ///< which both ends of a straight line share
  double size;
  std::vector<std::vector<mesh::EdgeKey>> conductors;  ///< as `conductors_of` orders them
  Triangulation triangles;
};

/// Unless a case gives a direction, E points along the first suitable one of these axes. Their order fits the
/// usual ways to draw a transmission line.
inline constexpr std::array<Point, 3> preferred_axes{{{0, 1, 0}, {1, 0, 0}, {0, 0, 1}}};
/// A direction is suitable if its projection on the wanted one exceeds this.
inline constexpr double suitable_share = 0.3;

inline constexpr const char* no_such_polarization =
    R"(the lowest mode of this guide has no E along the port's "polarization". Turn that, or leave it out.)";

/// Whether a vector points along the first suitable axis or against it. Empty for a zero vector.
std::optional<bool> points_along_an_axis(const Point& vector);

/// The chains of a port's metal edges, smallest first. Of two alike, the first lies at the lower y, x or z.
std::vector<std::vector<mesh::EdgeKey>> conductors_of(const dg::Surface& surface);

}  // namespace curlew::em
