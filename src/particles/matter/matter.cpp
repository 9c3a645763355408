#include "particles/matter/matter.hpp"

#include "mesh/read/load_mesh.hpp"
#include "mesh/topology/affine_pieces.hpp"
#include "parallel/archive.hpp"
#include "particles/matter/stopping_power.hpp"

namespace curlew::particles {
namespace {

mesh::Mesh without_curves(mesh::Mesh mesh) {
  constexpr std::int64_t most_pieces = 1'500'000;
  int cuts = mesh.curved_shapes.empty() ? 1 : 8;
  while (cuts > 1 && std::int64_t{mesh.size()} * cuts * cuts * cuts > most_pieces) --cuts;
  if (cuts == 1) return mesh;
  std::vector<mesh::GlobalElement> all;
  all.reserve(mesh.size());
  for (int element = 0; element < mesh.size(); ++element) all.emplace_back(element);
  return affine_pieces(mesh, all, cuts);
}

MaterialMesh material_mesh_of(const mesh::Mesh& mesh, const std::vector<MatterSettings>& materials) {
  const mesh::Groups& regions = mesh.outline.regions;
  std::vector<int> media(regions.set_count());
  for (int medium = 1; medium <= std::ssize(materials); ++medium) {
    for (const GroupName& name : materials[medium - 1].regions) {
      for (const mesh::GroupSet set : regions.sets_with(regions.find(name, "region"))) {
        media[set.value()] = medium;
      }
    }
  }
  MaterialMesh filled;
  for (const mesh::Tetrahedron& element : mesh.tetrahedra) {
    const int medium = media[element.regions.value()];
    const Corners corners = mesh.corners(element);
    const Edges<double> edges = edges_of(corners);
    if (medium > 0) filled.tetrahedra.push_back({corners[0], edges, medium});
    for (int face = 0; face < faces_per_element; ++face) {
      const mesh::GlobalFace beyond = element.neighbours[face];
      const int other = beyond.exists() ? media[mesh[beyond.element()].regions.value()] : 0;
      if (other == medium) continue;
      filled.thinnest =
          std::min(filled.thinnest, std::abs(edges.jacobian()) / norm(edges.scaled_gradient(face)));
      const auto corner = [&](int i) { return corners[corner_of_face(face, i)]; };
      if (other < medium) filled.faces.push_back({corner(0), corner(1) - corner(0), corner(2) - corner(0)});
    }
  }
  return filled;
}

template <class Shape>
std::vector<BoxTree::Branch> tree_of(const std::vector<Shape>& shapes, const auto& corners_of) {
  std::vector<Bounds> boxes(shapes.size());
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    for (const Point& corner : corners_of(shapes[i])) boxes[i].include(corner);
  }
  return BoxTree(boxes).branches();
}

/// The finite coordinates of the volumes' surfaces along x, y, z or r, ascending.
std::vector<double> levels_along(int axis, const std::vector<MaterialVolume>& volumes) {
  std::vector<double> levels;
  for (const MaterialVolume& volume : volumes) {
    levels.push_back(axis < 3 ? volume.box.min[axis] : volume.inner_radius);
    levels.push_back(axis < 3 ? volume.box.max[axis] : volume.radius);
  }
  std::erase_if(levels, [](double level) { return std::isinf(level); });
  std::ranges::sort(levels);
  return levels;
}

/// Sets the size, and a blur that is far below the thinnest layer.
void measure(MatterLayout& layout, const std::vector<MaterialVolume>& volumes, const MaterialMesh& mesh,
             double tolerance) {
  double thinnest = mesh.thinnest;
  for (const BorderFace& face : mesh.faces) {
    layout.size = std::max(layout.size, norm(face.corner) + norm(face.first_edge) + norm(face.second_edge));
  }
  for (int axis = 0; axis < 4; ++axis) {
    const std::vector<double> levels = levels_along(axis, volumes);
    for (std::size_t i = 0; i < levels.size(); ++i) {
      layout.size = std::max(layout.size, std::abs(levels[i]));
      const double gap = i > 0 ? levels[i] - levels[i - 1] : 0;
      if (gap > 1e-14 * std::abs(levels[i])) thinnest = std::min(thinnest, gap);
    }
  }
  layout.blur = std::max(std::min(tolerance, 1e-4 * thinnest), 20 * layout.rounding_at({}));
}

template <class T>
std::vector<Medium<T>> media_of(const SwimSettings& settings) {
  std::vector<Medium<T>> media{{energy_loss_of<T>(settings.energy_loss), 0, false}};
  for (const MatterSettings& material : settings.materials) {
    media.push_back({energy_loss_of<T>(material.energy_loss, material.radiation_length),
                     static_cast<T>(1 / material.radiation_length.value_or(Bounds::infinity)),
                     std::holds_alternative<BetheSettings>(material.energy_loss)});
  }
  return media;
}

}  // namespace

MaterialMesh load_material_mesh(const SwimSettings& settings, const parallel::Communicator& ranks, Log& log) {
  if (!settings.mesh) return {};
  std::string message;
  ranks.on_root([&] {
    message = parallel::to_message(
        material_mesh_of(without_curves(load_mesh(*settings.mesh, log)), settings.materials));
  });
  ranks.broadcast(message);
  return parallel::from_message<MaterialMesh>(message);
}

Matter::Matter(const SwimSettings& settings, const MaterialMesh& mesh, device::Device& device)
    : tables_(device) {
  if (settings.materials.empty()) return;
  std::vector<MaterialVolume> volumes;
  for (int medium = 1; const auto& [inside, regions, loss, radiation_length] : settings.materials) {
    if (regions.empty()) volumes.push_back({inside.box, inside.inner_radius, inside.radius, medium});
    ++medium;
  }
  const auto of_a_tetrahedron = [](const MaterialTetrahedron& own) {
    return std::array{own.origin, own.origin + own.edges.r, own.origin + own.edges.s,
                      own.origin + own.edges.t};
  };
  const auto of_a_face = [](const BorderFace& own) {
    return std::array{own.corner, own.corner + own.first_edge, own.corner + own.second_edge};
  };
  MatterLayout layout{tables_.keep(volumes),
                      tables_.keep(mesh.tetrahedra).data(),
                      tables_.keep(mesh.faces).data(),
                      tables_.keep(tree_of(mesh.tetrahedra, of_a_tetrahedron)),
                      tables_.keep(tree_of(mesh.faces, of_a_face)),
                      0,
                      0};
  measure(layout, volumes, mesh, settings.tolerance.value_or(1e-6));
  layout_ = tables_.keep(std::vector{layout}).data();
  media_ = {tables_.keep(media_of<float>(settings)).data(), tables_.keep(media_of<double>(settings)).data()};
}

}  // namespace curlew::particles
