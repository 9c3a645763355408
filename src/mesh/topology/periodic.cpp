#include "mesh/topology/periodic.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/box_tree.hpp"
#include "core/text.hpp"
#include "mesh/topology/named_sets.hpp"

namespace curlew::mesh {
namespace {

constexpr std::string_view remedy =
    "Periodic surfaces must be shifted copies of each other, triangle for triangle. In Gmsh, tie them with "
    "\"Periodic Surface {second} = {first} Translate {dx, dy, dz};\".";

struct OuterFace {
  GlobalFace name;
  std::array<Point, 3> corners;
  Point centre;
  Point bulge;  // from the centre to the middle of the curved face
  double tolerance;
};

OuterFace describe_face(const Mesh& mesh, GlobalFace name) {
  const element::Shape shape = mesh.shape(mesh[name.element()]);
  OuterFace face{name};
  Barycentric middle{};
  for (int k = 0; k < 3; ++k) {
    face.corners[k] = shape.corners()[corner_of_face(name.face(), k)];
    middle[corner_of_face(name.face(), k)] = 1.0 / 3;
  }
  face.centre = position_in(shape.corners(), middle);
  face.bulge = shape.position(middle) - face.centre;
  constexpr double rounding = 1e-4;  // allows for single-precision coordinates on a small face
  const auto& [a, b, c] = face.corners;
  face.tolerance = rounding * std::max({norm(a - b), norm(b - c), norm(c - a)});
  return face;
}

std::vector<OuterFace> faces_of(const Mesh& mesh, const GroupName& surface) {
  std::vector<OuterFace> faces;
  for_each_face_on({surface}, mesh, [&](GlobalFace face, GlobalFace beyond) {
    faces.push_back(describe_face(mesh, face));
    if (!beyond.exists()) return;
    throw InputError(surface.origin,
                     fmt::format("the face at {} m is inside the mesh, or in another periodic pair. A "
                                 "periodic surface must be an outer one, with one partner.",
                                 format_point(faces.back().centre)));
  });
  return faces;
}

Point mean_centre(const std::vector<OuterFace>& faces) {
  Point sum{};
  for (const OuterFace& face : faces) sum = sum + (face.centre - faces[0].centre);
  return faces[0].centre + (1 / static_cast<double>(faces.size())) * sum;
}

std::optional<CornerOrder> match_corners(const OuterFace& face, const OuterFace& copy, const Point& shift) {
  CornerOrder order = same_corner_order;
  const auto meets = [&](int k) {
    return norm(face.corners[k] + shift - copy.corners[order[k]]) <= face.tolerance;
  };
  do {
    if (meets(0) && meets(1) && meets(2)) return order;
  } while (std::next_permutation(order.begin(), order.end()));
  return std::nullopt;
}

Point outward_of(const Mesh& mesh, GlobalFace face) {
  return outward_normal(mesh.corners(mesh[face.element()]), face.face());
}

}  // namespace

Point join_periodic(Mesh& mesh, const GroupName& first, const GroupName& second) {
  const std::vector<OuterFace> faces = faces_of(mesh, first);
  const std::vector<OuterFace> copies = faces_of(mesh, second);
  if (faces.size() != copies.size() || faces.empty()) {
    throw InputError(second.origin,
                     fmt::format("this surface has {}, and its partner has {}. {}",
                                 counted(std::ssize(copies), "face", "faces"), faces.size(), remedy));
  }
  Point shift = mean_centre(copies) - mean_centre(faces);
  for (int axis = 0; axis < 3; ++axis) {
    constexpr double round_off = 1e-12;
    if (std::abs(shift[axis]) < round_off * norm(shift)) shift[axis] = 0;
  }
  std::vector<Bounds> surroundings;
  surroundings.reserve(copies.size());
  for (const OuterFace& copy : copies) {
    surroundings.push_back(Bounds{copy.centre, copy.centre}.widened(copy.tolerance));
  }
  const BoxTree tree(surroundings);

  for (const OuterFace& face : faces) {
    tree.for_each_around(face.centre + shift, [&](int index) {
      const OuterFace& copy = copies[index];
      const std::optional<CornerOrder> order = match_corners(face, copy, shift);
      if (!order || dot(outward_of(mesh, face.name), outward_of(mesh, copy.name)) > 0) return;
      if (norm(face.bulge - copy.bulge) > face.tolerance) {
        throw InputError(
            first.origin,
            fmt::format("the face at {} m has the corners of its copy, but is curved differently. Gmsh's "
                        "Mesh.HighOrderOptimize does that: refine the mesh instead of using it.",
                        format_point(face.centre)));
      }
      mesh[face.name.element()].neighbours[face.name.face()] = copy.name;
      mesh[copy.name.element()].neighbours[copy.name.face()] = face.name;
      mesh.periodic_faces[face.name] = *order;
      for (int k = 0; k < 3; ++k) mesh.periodic_faces[copy.name][(*order)[k]] = k;
    });
    if (!mesh.periodic_faces.contains(face.name)) {
      throw InputError(
          first.origin,
          fmt::format("the face at {} m has no copy that faces it on the other surface, at {} m. {}",
                      format_point(face.centre), format_point(face.centre + shift), remedy));
    }
  }
  return shift;
}

}  // namespace curlew::mesh
