#include "dg/edges/sheet_thickness.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <map>
#include <set>

#include "core/constants.hpp"
#include "core/eigen_tensor.hpp"
#include "dg/edges/wedge.hpp"

namespace curlew::dg {
namespace {

using Eigen::Matrix3d;
using Eigen::Vector3d;

/// Faces whose normals have a larger cosine belong to one smooth surface.
constexpr double smooth_cosine = 0.8;
/// Media with a lower contrast count as alike.
constexpr double least_contrast = 0.01;

using Face = std::array<int, 3>;

struct Displacement {
  Vector3d electric, magnetic;
};

Vector3d outwards_of(const Wedge& rim) { return (rim.is_electric[0] ? -1 : 1) * vector_of(rim.axes.x); }

/// A vertex of a sheet, with sums over its faces and its rims.
struct SheetVertex {
  Vector3d normal = Vector3d::Zero();
  std::vector<Vector3d> face_normals;
  double faces = 0, thickness = 0;
  double contrast = 0;  ///< (ε behind - ε in front) / (their sum), as seen along the normal
  Vector3d outwards = Vector3d::Zero();
  double rims = 0;
  double reach = Bounds::infinity;  ///< beyond which other metal screens the rim's field
  std::set<int> neighbours;
  std::set<Face> faces_around;
  std::vector<const Wedge*> rim_edges;
  Displacement widening{Vector3d::Zero(), Vector3d::Zero()};
  Matrix3d freedom = Matrix3d::Identity();  ///< projects on the directions in which it may move

  bool is_lifted() const { return rims == 0 && !freedom.isZero(); }

  void slide_along(const Vector3d& wall_normal) {
    const Vector3d left = freedom * wall_normal;
    if (left.squaredNorm() > 1 - smooth_cosine) freedom -= left * left.transpose() / left.squaredNorm();
  }

  /// The reach is a gap's width, twice the distance to a side wall, or the height over a ground divided by π.
  void note_metal(const Vector3d& way, const Vector3d& its_normal) {
    const double least = 0.2 * way.norm(), apart = std::abs(way.dot(its_normal)),
                 ahead = way.dot(outwards.normalized());
    const bool is_parallel = std::abs(its_normal.dot(normal.normalized())) > smooth_cosine;
    // A ground screens only the side that faces away from it.
    const bool is_under_the_board = contrast * way.dot(normal.normalized()) < -least_contrast * faces * least;
    if (!is_parallel) {
      if (apart > least) reach = std::min(reach, 2 * apart);
    } else if (apart > least) {
      if (is_under_the_board) reach = std::min(reach, apart / std::numbers::pi);
    } else if (ahead > least) {
      reach = std::min(reach, ahead);
    }
  }
};

void for_each_face(const mesh::Mesh& mesh, const auto& visit) {
  for (int index = 0; index < faces_per_element * mesh.size(); ++index) {
    visit(mesh::GlobalFace(mesh::GlobalElement{index / faces_per_element}, index % faces_per_element));
  }
}

/// Where metal gives way to a magnetic wall in the same plane, that wall mirrors it into a sheet.
bool is_mirrored_rim(const Wedge& wedge) {
  return wedge.is_mixed() && std::abs(wedge.angle - std::numbers::pi) < 0.05;
}

std::vector<ThickFace> thick_faces_among(const std::vector<Wedge>& wedges, const mesh::Mesh& mesh,
                                         const Media& media) {
  std::vector<const Wedge*> mirrors;
  const auto lies_in = [](const Wedge& mirror, const Point& point) {
    return std::abs(dot(mirror.axes.y, point - mirror.ends[0])) < 1e-3 * mirror.length;
  };
  for (const Wedge& wedge : wedges) {
    const auto is_known = [&](const Wedge* known) {
      return lies_in(*known, wedge.ends[0]) && std::abs(dot(known->axes.y, wedge.axes.y)) > smooth_cosine;
    };
    if (is_mirrored_rim(wedge) && std::ranges::none_of(mirrors, is_known)) mirrors.push_back(&wedge);
  }
  std::vector<ThickFace> faces;
  for_each_face(mesh, [&](mesh::GlobalFace face) {
    const mesh::Tetrahedron& element = mesh[face.element()];
    const std::optional<Boundary>& wall = media.boundary(element.surfaces[face.face()]);
    if (!wall || wall->thickness == 0) return;
    const auto holds_it = [&](const Wedge* mirror) {
      return std::ranges::all_of(std::array{0, 1, 2}, [&](int corner) {
        return lies_in(*mirror, mesh.corners(element)[corner_of_face(face.face(), corner)]);
      });
    };
    if (element.neighbours[face.face()].exists() || std::ranges::any_of(mirrors, holds_it)) {
      faces.push_back({face, wall->thickness});
    }
  });
  return faces;
}

class ThickSheets {
 public:
  ThickSheets(const mesh::Mesh& mesh, const Media& media, std::optional<double> hertz)
      : mesh_(mesh), media_(media), hertz_(hertz), wedges_(find_wedges(mesh, media)) {
    for (const ThickFace& face : thick_faces_among(wedges_, mesh, media)) add(face);
    if (vertices_.empty()) return;
    for (const Wedge& wedge : wedges_) add_if_a_rim(wedge);
    for_each_face([&](mesh::GlobalFace face) { restrain_at(face); });
    find_screens();
    for (auto& [vertex, own] : vertices_) {
      if (own.rims > 0) own.widening = widening_of(vertex);
    }
  }

  /// As seen from an element.
  std::optional<Displacement> displacement_of(int vertex, mesh::GlobalElement element) const {
    const auto found = vertices_.find(vertex);
    if (found == vertices_.end()) return std::nullopt;
    const SheetVertex& own = found->second;
    if (own.rims > 0) return own.widening;

    // The lift takes all faces on this side to the metal's surface, so a fold gets a mitre.
    Matrix3d normals = Matrix3d::Zero();
    Vector3d heights = Vector3d::Zero();
    for (const mesh::GlobalFace face : thick_faces_around(vertex, element)) {
      const Vector3d upwards = -own.freedom * normal_of(face);
      normals += upwards * upwards.transpose();
      heights += heights_.at(face) * upwards;
    }
    Eigen::CompleteOrthogonalDecomposition<Matrix3d> least_squares;
    constexpr double of_a_smooth_surface = 0.01;
    const Vector3d lift = least_squares.setThreshold(of_a_smooth_surface).compute(normals).solve(heights);
    return Displacement{lift, lift};
  }

 private:
  void for_each_face(const auto& visit) const { dg::for_each_face(mesh_, visit); }

  Vector3d position_of(int vertex) const { return vector_of(mesh_.vertices[vertex]); }

  int vertex_of(mesh::GlobalFace face, int corner) const {
    return mesh_[face.element()].vertices[corner_of_face(face.face(), corner)];
  }

  Vector3d normal_of(mesh::GlobalFace face) const {
    return vector_of(outward_normal(mesh_.corners(mesh_[face.element()]), face.face()));
  }

  double permittivity_in(mesh::GlobalElement element) const {
    const Material& material = media_.material(mesh_[element].regions);
    return std::abs(material.permittivity.mean() + (hertz_ ? material.susceptibility(*hertz_) : 0));
  }

  /// Those at a vertex that can be reached from an element without crossing a sheet.
  std::vector<mesh::GlobalFace> thick_faces_around(int vertex, mesh::GlobalElement start) const {
    std::vector<mesh::GlobalFace> faces;
    std::vector fan{start};
    for (std::size_t i = 0; i < fan.size(); ++i) {
      for (int number = 0; number < faces_per_element; ++number) {
        if (mesh_[fan[i]].vertices[number] == vertex) continue;
        const mesh::GlobalFace face(fan[i], number), beyond = mesh_[fan[i]].neighbours[number];
        if (heights_.contains(face)) {
          faces.push_back(face);
        } else if (beyond.exists() && !mesh_.periodic_faces.contains(face) &&
                   std::ranges::count(fan, beyond.element()) == 0) {
          fan.push_back(beyond.element());
        }
      }
    }
    return faces;
  }

  void add(const ThickFace& thick) {
    const auto& [face, thickness] = thick;
    const mesh::GlobalFace beyond = mesh_[face.element()].neighbours[face.face()];
    const double behind = permittivity_in(face.element()),
                 in_front = beyond.exists() ? permittivity_in(beyond.element()) : behind;
    const Vector3d normal = normal_of(face);
    // Metal lies on a board, so it is in the lighter medium. Between two alike, the sheet is its middle.
    const double contrast = (behind - in_front) / (behind + in_front);
    heights_[face] = thickness * (std::abs(contrast) < least_contrast ? 0.5 : contrast < 0 ? 1 : 0);
    for (int corner = 0; corner < 3; ++corner) {
      SheetVertex& own = vertices_[vertex_of(face, corner)];
      const double cosine = own.faces == 0 ? 1 : own.normal.normalized().dot(normal);
      const double sign = cosine < 0 ? -1 : 1;
      own.face_normals.push_back(normal);
      own.normal += sign * normal;
      own.contrast += sign * contrast;
      own.thickness += thickness;
      ++own.faces;
      own.faces_around.insert({vertex_of(face, 0), vertex_of(face, 1), vertex_of(face, 2)});
      own.neighbours.insert({vertex_of(face, (corner + 1) % 3), vertex_of(face, (corner + 2) % 3)});
    }
  }

  void add_if_a_rim(const Wedge& wedge) {
    const auto is_on_a_sheet = [&](int vertex) { return vertices_.contains(vertex); };
    const bool is_rim = wedge.angle > 0.95 * two_pi || is_mirrored_rim(wedge);
    if (!is_rim || !std::ranges::all_of(wedge.vertices, is_on_a_sheet)) return;
    for (const int vertex : wedge.vertices) {
      vertices_[vertex].outwards += outwards_of(wedge);
      vertices_[vertex].rim_edges.push_back(&wedge);
      ++vertices_[vertex].rims;
    }
  }

  /// The map must leave other walls, ports and interfaces where they are.
  void restrain_at(mesh::GlobalFace face) {
    const mesh::Tetrahedron& element = mesh_[face.element()];
    const mesh::GlobalFace beyond = element.neighbours[face.face()];
    const bool is_fixed =
        !is_passable(face, mesh_, media_) || mesh_.periodic_faces.contains(face) ||
        media_.material_number(mesh_[beyond.element()].regions) != media_.material_number(element.regions);
    for (int corner = 0; corner < 3; ++corner) {
      const auto found = vertices_.find(vertex_of(face, corner));
      if (found == vertices_.end()) continue;
      SheetVertex& own = found->second;
      const auto is_parallel = [&](const Vector3d& normal) {
        return std::abs(normal.dot(normal_of(face))) >= smooth_cosine;
      };
      if (is_fixed && std::ranges::none_of(own.face_normals, is_parallel)) {
        own.slide_along(normal_of(face));
      }
    }
  }

  /// Metal that is more than an element away hardly screens the taper.
  void find_screens() {
    std::map<int, Vector3d> metal_normals;
    for_each_face([&](mesh::GlobalFace face) {
      if (!is_electric_wall(face, mesh_, media_).value_or(false)) return;
      for (int corner = 0; corner < 3; ++corner) metal_normals[vertex_of(face, corner)] = normal_of(face);
    });
    for (const mesh::Tetrahedron& element : mesh_.tetrahedra) {
      for (const int vertex : element.vertices) {
        const auto own = vertices_.find(vertex);
        if (own == vertices_.end() || own->second.rims == 0) continue;
        for (const int other : element.vertices) {
          if (!metal_normals.contains(other) || own->second.neighbours.contains(other)) continue;
          own->second.note_metal(vector_of(mesh_.vertices[other] - mesh_.vertices[vertex]),
                                 metal_normals[other]);
        }
      }
    }
  }

  /// The share of the thickness that the lifted vertices leave out at a point. It is 0 beyond these faces.
  double missing_at(const Vector3d& point, const std::set<Face>& faces) const {
    for (const Face& face : faces) {
      Eigen::Matrix<double, 3, 2> sides;
      sides << position_of(face[1]) - position_of(face[0]), position_of(face[2]) - position_of(face[0]);
      const Eigen::Vector2d shares =
          (sides.transpose() * sides).inverse() * sides.transpose() * (point - position_of(face[0]));
      const Vector3d weights(1 - shares.sum(), shares[0], shares[1]);
      if (constexpr double rounding = 1e-6; weights.minCoeff() < -rounding) continue;
      const auto is_flat = [&](int corner) { return vertices_.at(face[corner]).is_lifted() ? 0.0 : 1.0; };
      return weights.dot(Vector3d(is_flat(0), is_flat(1), is_flat(2)));
    }
    return 0;
  }

  /// The energy density on a sheet goes as 1 / (x (1 + x / reach)) at a distance x from its rim, down to
  /// Wheeler's cutoff for square edges. This integrates the missing metal with that weight, along a line into
  /// the sheet.
  double logarithm_along(const Vector3d& start, const Vector3d& inwards, const SheetVertex& own) const {
    std::set<Face> near = own.faces_around;
    double furthest = 0;
    for (const int other : own.neighbours) {
      near.insert(vertices_.at(other).faces_around.begin(), vertices_.at(other).faces_around.end());
      furthest = std::max(furthest, 3 * (position_of(other) - start).norm());
    }
    constexpr double step = 0.04;
    const double cutoff = own.thickness / own.faces / (2 * two_pi * std::numbers::e);
    double sum = 0;
    for (int i = 0; i < std::log(furthest / cutoff) / step; ++i) {
      const double x = cutoff * std::exp((i + 0.5) * step);
      sum += step * missing_at(start + x * inwards, near) / (1 + x / own.reach);
    }
    return sum;
  }

  /// The metal that is missing near a rim acts as a widening.
  Displacement widening_of(int vertex) const {
    const SheetVertex& own = vertices_.at(vertex);
    const Vector3d mean = own.outwards / own.rims;
    double logarithm = logarithm_along(position_of(vertex), -mean.normalized(), own);
    // The lifted vertices lie unevenly along a rim. At its end, a port sees only the vertex's own
    // cross-section.
    if (own.rims > 1) {
      for (const Wedge* rim : own.rim_edges) {
        logarithm += logarithm_along(vector_of(0.5 * (rim->ends[0] + rim->ends[1])), -outwards_of(*rim), own);
      }
      logarithm /= 1 + own.rims;
    }
    constexpr double sharpest_mitre = 0.25;
    const Vector3d unit = own.thickness / own.faces / two_pi / std::max(mean.squaredNorm(), sharpest_mitre) *
                          (own.freedom * mean);
    // The dielectric's addition to the logarithm is fitted to electrostatic solutions for a thick strip.
    const double contrast = std::abs(own.contrast) / own.faces;
    return {(1 - contrast) * (logarithm + 0.8 * contrast) * unit, logarithm * unit};
  }

  const mesh::Mesh& mesh_;
  const Media& media_;
  std::optional<double> hertz_;
  std::vector<Wedge> wedges_;
  std::map<int, SheetVertex> vertices_;
  std::map<mesh::GlobalFace, double> heights_;  // of the metal over each face, in that face's element
};

/// The share of a displacement that squeezes no direction of an element to less than 0.4, and so bounds the
/// cost in the time step.
double bearable_share(const Matrix3d& gradient) {
  constexpr double most_strain = 0.6;
  const Matrix3d strain = (gradient + gradient.transpose()) / 2;
  return std::min(1.0, most_strain / strain.selfadjointView<Eigen::Lower>().operatorNorm());
}

Mat3<float> jacobian_of(const Matrix3d& gradient) {
  return convert<float>(tensor_of(Matrix3d::Identity() + gradient));
}

}  // namespace

bool has_thick_walls(const Media& media) {
  return media.has_walls_that([](const Boundary& wall) { return wall.thickness > 0; });
}

std::vector<ThickFace> thick_faces_of(const mesh::Mesh& mesh, const Media& media) {
  if (!has_thick_walls(media)) return {};
  return thick_faces_among(find_wedges(mesh, media), mesh, media);
}

double thicken_sheets(const Media& media, std::optional<double> hertz, mesh::Mesh& mesh) {
  if (!has_thick_walls(media)) return 0;
  const ThickSheets sheets(mesh, media, hertz);
  double wanted = 0, withheld = 0;
  for (int index = 0; index < mesh.size(); ++index) {
    const mesh::Tetrahedron& element = mesh.tetrahedra[index];
    const Corners corners = mesh.corners(element);
    const Edges<double> edges = edges_of(corners);
    Matrix3d electric = Matrix3d::Zero(), magnetic = electric;
    for (int corner = 0; corner < 4; ++corner) {
      const auto moved = sheets.displacement_of(element.vertices[corner], mesh::GlobalElement{index});
      if (!moved) continue;
      const Vector3d slope = vector_of(edges.scaled_gradient(corner)) / edges.jacobian();
      electric += moved->electric * slope.transpose();
      magnetic += moved->magnetic * slope.transpose();
    }
    if (magnetic.isZero()) continue;
    const double share = std::min(bearable_share(electric), bearable_share(magnetic));
    mesh.corrected[mesh::GlobalElement{index}].thicken(
        {jacobian_of(share * electric), jacobian_of(share * magnetic)});
    wanted += magnetic.norm();
    withheld += (1 - share) * magnetic.norm();
  }
  return wanted > 0 ? withheld / wanted : 0;
}

}  // namespace curlew::dg
