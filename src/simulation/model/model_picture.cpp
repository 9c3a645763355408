#include "simulation/model/model_picture.hpp"

#include <fmt/format.h>

#include "mesh/topology/named_sets.hpp"

namespace curlew::simulation {
namespace {

/// From above, with x to the right, y away, and z up.
results::Drawing::Place projected(const Point& at) {
  return {0.866 * at.x + 0.5 * at.y, -0.25 * at.x + 0.433 * at.y + 0.866 * at.z};
}

/// A fine mesh shows only its creases and its contour, and no more of those than a page can bear.
results::Drawing::Layer layer_of(std::string name, const std::vector<mesh::Triangle>& faces) {
  constexpr std::size_t most_shapes = 5000;
  results::Drawing::Layer layer{std::move(name)};
  std::vector<std::pair<mesh::EdgeKey, Point>> hinges;
  for (const mesh::Triangle& face : faces) {
    const auto& [a, b, c] = face.corners;
    if (faces.size() <= most_shapes) layer.triangles.push_back({projected(a), projected(b), projected(c)});
    for (int i = 0; i < 3; ++i) {
      const Point& from = face.corners[i];
      const Point along = face.corners[(i + 1) % 3] - from,
                  across = cross(cross(along, face.corners[(i + 2) % 3] - from), along);
      hinges.emplace_back(face.edge(i), 1 / norm(across) * across);
    }
  }
  std::ranges::sort(hinges, {}, [](const auto& hinge) { return hinge.first; });
  for (auto first = hinges.begin(); first != hinges.end() && layer.edges.size() < most_shapes;) {
    const mesh::EdgeKey& edge = first->first;
    const auto end =
        std::find_if(first, hinges.end(), [&](const auto& hinge) { return hinge.first != edge; });
    const Point sideways = cross(edge.end(1) - edge.end(0), {0.433, -0.75, 0.5});
    const bool is_smooth = end - first == 2 && dot(first[0].second, first[1].second) < -0.6 &&
                           dot(first[0].second, sideways) * dot(first[1].second, sideways) <= 0;
    if (!is_smooth) layer.edges.push_back({projected(edge.end(0)), projected(edge.end(1))});
    first = end;
  }
  return layer;
}

enum class Look { hidden, border, metal, port };

Look look_of(int index, int face, const mesh::Mesh& mesh, const dg::Media& media) {
  const mesh::Tetrahedron& element = mesh.tetrahedra[index];
  const dg::Material& own = media.material(element.regions);
  const mesh::GlobalFace beyond = element.neighbours[face];
  const dg::Material* const other =
      beyond.exists() ? &media.material(mesh[beyond.element()].regions) : nullptr;
  if (!own.is_physical() || (other != nullptr && (beyond.element().value() < index || other->is_pml))) {
    return Look::hidden;
  }
  if (media.is_port(element.surfaces[face])) return Look::port;
  const std::optional<dg::Boundary>& named = media.boundary(element.surfaces[face]);
  if (named ? (named->is_conductor || named->is_lossy()) && !named->is_symmetry_plane : other == nullptr) {
    return Look::metal;
  }
  return other == nullptr || *other != own ? Look::border : Look::hidden;
}

}  // namespace

results::Drawing picture_of(const mesh::Mesh& mesh, const dg::Media& media, const CaseSettings& settings) {
  std::map<Look, std::vector<mesh::Triangle>> faces;
  for (int index = 0; index < mesh.size(); ++index) {
    for (int face = 0; face < faces_per_element; ++face) {
      const Look look = look_of(index, face, mesh, media);
      if (look == Look::hidden) continue;
      faces[look].push_back(mesh::Triangle::of_face(mesh.corners(mesh.tetrahedra[index]), face));
    }
  }
  results::Drawing drawing{"the model, with x to the right and z up",
                           {layer_of("media and other sides", faces[Look::border]),
                            layer_of("metal", faces[Look::metal]), layer_of("ports", faces[Look::port])}};
  for (const em::PortSettings& port : settings.em.ports) {
    Bounds bounds;
    for_each_face_on(port.surfaces, mesh, [&](mesh::GlobalFace face, mesh::GlobalFace /*beyond*/) {
      bounds.include(mesh::Triangle::of_face(mesh.corners(mesh[face.element()]), face.face()).centre());
    });
    drawing.labels.emplace_back(projected(0.5 * (bounds.min + bounds.max)),
                                fmt::format("port {}", drawing.labels.size() + 1));
  }
  return drawing;
}

}  // namespace curlew::simulation
