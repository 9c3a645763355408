#include "dg/edges/metal_corners.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace curlew::dg {
namespace {

/// A sharp edge, as seen from one of its ends.
struct Arm {
  int index;
  const Wedge* wedge;
  Point direction;
};

/// The direction across the edge that leads into its conductor. Magnetic walls count as one, by duality.
Point into_the_metal(const Wedge& wedge) {
  Complex direction = -std::polar(1.0, wedge.angle / 2);
  if (wedge.is_mixed()) direction = wedge.is_electric[0] ? 1 : std::polar(1.0, wedge.angle);
  return transposed(wedge.axes) * Point{direction.real(), direction.imag(), 0};
}

/// Positive where the edges turn towards the metal, and 0 where they run straight on.
double convexity_of(const std::vector<Arm>& arms) {
  double sum = 0;
  for (const Arm& arm : arms) {
    for (const Arm& other : arms) {
      sum += dot(into_the_metal(*arm.wedge), other.direction) / 2;
    }
  }
  return sum;
}

std::vector<mesh::GlobalElement> elements_around(int vertex, const std::vector<Arm>& arms,
                                                 const mesh::Mesh& mesh, const Media& media) {
  std::vector<mesh::GlobalElement> found;
  const auto visit = [&](mesh::GlobalElement element) {
    if (std::ranges::count(mesh[element].vertices, vertex) > 0 && std::ranges::count(found, element) == 0) {
      found.push_back(element);
    }
  };
  for (const Arm& arm : arms) visit(arm.wedge->sectors.front().element);
  for (std::size_t next = 0; next < found.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows
    const mesh::GlobalElement element = found[next];
    for (int face = 0; face < faces_per_element; ++face) {
      if (is_passable({element, face}, mesh, media)) visit(mesh[element].neighbours[face].element());
    }
  }
  return found;
}

}  // namespace

std::vector<MetalCorner> find_corners(std::span<const Wedge* const> sharp, const mesh::Mesh& mesh,
                                      const Media& media) {
  std::map<int, std::vector<Arm>> arms_by_vertex;
  for (int index = 0; index < std::ssize(sharp); ++index) {
    const Wedge* const wedge = sharp[index];
    const Point along = 1 / norm(wedge->ends[1] - wedge->ends[0]) * (wedge->ends[1] - wedge->ends[0]);
    arms_by_vertex[wedge->vertices[0]].push_back({index, wedge, along});
    arms_by_vertex[wedge->vertices[1]].push_back({index, wedge, -along});
  }
  std::vector<MetalCorner> corners;
  for (const auto& [vertex, arms] : arms_by_vertex) {
    const double convexity = convexity_of(arms);
    if (constexpr double negligible = 0.02; std::abs(convexity) < negligible) continue;
    const bool is_metal = arms.front().wedge->is_electric != std::array{false, false};
    corners.push_back(
        {{}, elements_around(vertex, arms, mesh, media), is_metal == (convexity > 0), std::abs(convexity)});
    for (const Arm& arm : arms) corners.back().wedges.push_back(arm.index);
  }
  return corners;
}

}  // namespace curlew::dg
