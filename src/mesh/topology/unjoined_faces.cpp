#include "mesh/topology/unjoined_faces.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <span>

#include "core/text.hpp"

namespace curlew::mesh {
namespace {

/// A probe point on, or just outside, a boundary face.
struct Feeler {
  Point position;
  GlobalFace from;
  bool is_on_face;  ///< or else just beyond it
  std::optional<GlobalElement> found;
};

/// In barycentric units: enough to clear rounded coordinates, and less than any intended gap.
constexpr double reach = 1e-5;

/// A probe just outside the middle of each face finds volumes that touch. Two meshes of one curved surface
/// may leave a gap there, but then they overlap near the corners, which are probed too.
std::vector<Feeler> feelers_of(const Mesh& mesh) {
  std::vector<Feeler> feelers;
  for (int element = 0; element < mesh.size(); ++element) {
    for (int face = 0; face < faces_per_element; ++face) {
      if (mesh.tetrahedra[element].neighbours[face].exists()) continue;
      const element::Shape shape = mesh.shape(mesh.tetrahedra[element]);
      const GlobalFace from(GlobalElement{element}, face);
      Barycentric weights{};
      weights.fill((1 + reach) / 3);
      weights[face] = -reach;
      feelers.push_back({shape.position(weights), from, false, {}});
      for (int corner = 0; corner < 3; ++corner) {
        constexpr double inset = 1e-3;
        weights.fill(inset);
        weights[face] = 0;
        weights[corner_of_face(face, corner)] = 1 - 2 * inset;
        feelers.push_back({shape.position(weights), from, true, {}});
      }
    }
  }
  return feelers;
}

bool reaches_into(const Feeler& feeler, const element::Shape& element) {
  const Barycentric weights = element.weights_of(feeler.position);
  return feeler.is_on_face ? *std::min_element(weights.begin(), weights.end()) > reach : is_inside(weights);
}

/// Orders the feelers as a k-d tree: the middle one divides the rest along `axis`.
void arrange(std::span<Feeler> feelers, int axis) {
  if (feelers.size() < 2) return;
  const std::size_t middle = feelers.size() / 2;
  std::nth_element(feelers.begin(), feelers.begin() + static_cast<std::ptrdiff_t>(middle), feelers.end(),
                   [&](const Feeler& a, const Feeler& b) { return a.position[axis] < b.position[axis]; });
  arrange(feelers.first(middle), (axis + 1) % 3);
  arrange(feelers.subspan(middle + 1), (axis + 1) % 3);
}

void for_each_within(const Bounds& bounds, std::span<Feeler> feelers, int axis, const auto& visit) {
  if (feelers.empty()) return;
  const std::size_t middle = feelers.size() / 2;
  const Point& position = feelers[middle].position;
  if (bounds.contains(position)) visit(feelers[middle]);
  if (bounds.min[axis] <= position[axis]) {
    for_each_within(bounds, feelers.first(middle), (axis + 1) % 3, visit);
  }
  if (bounds.max[axis] >= position[axis]) {
    for_each_within(bounds, feelers.subspan(middle + 1), (axis + 1) % 3, visit);
  }
}

}  // namespace

std::vector<UnjoinedFace> find_unjoined_faces(const Mesh& mesh) {
  std::vector<Feeler> feelers = feelers_of(mesh);
  arrange(feelers, 0);
  for (int element = 0; element < mesh.size(); ++element) {
    const element::Shape shape = mesh.shape(mesh.tetrahedra[element]);
    Bounds bounds;
    for (const Point& corner : shape.corners()) bounds.include(corner);
    for_each_within(shape.is_curved() ? shape.loose_bounds() : bounds, feelers, 0, [&](Feeler& feeler) {
      const GlobalElement own{element};
      if (feeler.from.element() != own && !feeler.found && reaches_into(feeler, shape)) feeler.found = own;
    });
  }

  std::vector<UnjoinedFace> faces;
  for (const Feeler& feeler : feelers) {
    if (feeler.found) faces.push_back({feeler.from, *feeler.found, feeler.position});
  }
  std::ranges::sort(faces, {}, &UnjoinedFace::face);
  faces.erase(std::ranges::unique(faces, {}, &UnjoinedFace::face).begin(), faces.end());
  return faces;
}

std::string describe_unjoined(const std::vector<UnjoinedFace>& faces, const Mesh& mesh) {
  const UnjoinedFace& first = faces.front();
  const Groups& regions = mesh.outline.regions;
  return fmt::format(
      "{} more mesh right behind, first at {} m, between regions {} and {}. In Gmsh, add "
      "\"BooleanFragments{{Volume{{:}}; Delete;}}{{}}\"; elsewhere, merge the coincident points.",
      counted(std::ssize(faces), "outer face has", "outer faces have"), format_point(first.position),
      regions.describe(mesh[first.face.element()].regions), regions.describe(mesh[first.behind].regions));
}

}  // namespace curlew::mesh
