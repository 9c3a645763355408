#include "mesh/unjoined_faces.hpp"

#include <algorithm>
#include <span>

namespace curlew {
namespace {

/// A point just beyond an outer face.
struct Feeler {
  Point position;
  GlobalElement from;
  std::optional<GlobalElement> found;
};

std::vector<Feeler> feelers_of(const Mesh& mesh) {
  std::vector<Feeler> feelers;
  for (int element = 0; element < mesh.size(); ++element) {
    for (int face = 0; face < faces_per_element; ++face) {
      if (mesh.tetrahedra[element].neighbours[face].exists()) continue;
      // Far enough to clear rounded coordinates, and short of any gap that a model would have on purpose.
      constexpr double reach = 1e-5;
      Barycentric weights{};
      weights.fill((1 + reach) / 3);
      weights[face] = -reach;
      feelers.push_back(
          {position_in(mesh.corners(mesh.tetrahedra[element]), weights), GlobalElement{element}, {}});
    }
  }
  return feelers;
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

template <class Visit>
void for_each_within(const Bounds& bounds, std::span<Feeler> feelers, int axis, const Visit& visit) {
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

std::optional<UnjoinedFaces> find_unjoined_faces(const Mesh& mesh) {
  std::vector<Feeler> feelers = feelers_of(mesh);
  arrange(feelers, 0);
  for (int element = 0; element < mesh.size(); ++element) {
    const Corners corners = mesh.corners(mesh.tetrahedra[element]);
    Bounds bounds;
    for (const Point& corner : corners) bounds.include(corner);
    for_each_within(bounds, feelers, 0, [&](Feeler& feeler) {
      if (is_inside(weights_in(corners, feeler.position))) feeler.found = GlobalElement{element};
    });
  }

  std::erase_if(feelers, [](const Feeler& feeler) { return !feeler.found; });
  if (feelers.empty()) return std::nullopt;
  const Feeler& first = *std::min_element(feelers.begin(), feelers.end(),
                                          [](const Feeler& a, const Feeler& b) { return a.from < b.from; });
  return UnjoinedFaces{std::ssize(feelers), first.position, first.from, *first.found};
}

}  // namespace curlew
