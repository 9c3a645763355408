#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "core/log.hpp"
#include "dg/space/boundary.hpp"
#include "dg/space/material.hpp"
#include "mesh/partition/mesh_part.hpp"

namespace curlew::dg {

/// The surfaces of one port.
using PortSurfaces = std::vector<GroupName>;

/// Maps a mesh's regions and surfaces to a case's materials and boundaries.
class Media {
 public:
  /// Throws an InputError for an unknown name, a region without a material, or two settings for one place.
  Media(const mesh::MeshOutline& mesh, const std::vector<MaterialSettings>& materials,
        const std::vector<BoundarySettings>& boundaries, Log& log,
        const std::vector<PortSurfaces>& ports = {});

  /// Each material that the case gives, or else vacuum alone.
  const std::vector<MaterialSettings>& materials() const { return materials_; }
  int material_number(mesh::GroupSet regions) const { return material_numbers_[regions.value()]; }
  const Material& material(mesh::GroupSet regions) const {
    return materials_[material_number(regions)].material;
  }

  /// Whether these are the elements that continue a beam pipe, as a PML.
  bool is_beam_pipe(mesh::GroupSet regions) const { return material_number(regions) == pipe_material_; }

  // An element's own constants at high frequency: the material's, with the edge correction's factors.
  Tensor permittivity(const mesh::PartElement& element) const {
    const Tensor factor = element.factors.electric();
    return factor * material(element.regions).permittivity.tensor() * factor;
  }
  Tensor permeability(const mesh::PartElement& element) const {
    const Tensor factor = element.factors.magnetic();
    return factor * material(element.regions).permeability.tensor() * factor;
  }
  double speed(const mesh::PartElement& element) const {
    return element.factors.speed_up() * material(element.regions).speed();
  }
  /// The flux's impedance in an element or beyond a face, which the edge correction leaves as it is.
  double impedance(const auto& element) const { return material(element.regions).impedance(); }

  /// Empty where the case names no boundary. Outer faces then get `default_boundary`.
  const std::optional<Boundary>& boundary(mesh::GroupSet surfaces) const {
    return boundaries_[surfaces.value()];
  }

  /// The boundary at a face, or null if it has none. A port's outer face is backed by the default boundary.
  const Boundary* wall(const mesh::FaceNeighbour& neighbour) const;
  /// Whether the face has a wall, no port, and a property such as `&Boundary::is_conductor`.
  bool wall_is(const auto& question, const mesh::FaceNeighbour& neighbour) const {
    const Boundary* const own = wall(neighbour);
    return own != nullptr && std::invoke(question, *own) && !is_port(neighbour.surfaces);
  }
  bool is_port(mesh::GroupSet surfaces) const { return is_port_[surfaces.value()]; }

  bool has_walls_that(const std::function<bool(const Boundary&)>& question) const;
  /// Whether the model loses energy other than by numerical dissipation.
  bool has_losses() const;
  /// Whether energy can leave the mesh, through a PML, an absorbing wall or a port.
  bool is_open() const;

  /// A perfect electric conductor.
  static const Boundary& default_boundary();

 private:
  std::vector<MaterialSettings> materials_;
  std::vector<int> material_numbers_;
  std::vector<std::optional<Boundary>> boundaries_;
  std::vector<bool> is_port_;
  int pipe_material_ = -1;
};

/// Continues each beam pipe beyond the mesh, with elements that become a PML.
void extend_beam_pipes(mesh::Mesh& mesh, const std::vector<MaterialSettings>& materials,
                       const std::vector<BoundarySettings>& boundaries);

/// Prepares the whole mesh for partitioning: joins the periodic pairs, marks the anisotropic regions, and
/// adds the PML's partition constraints. Throws an InputError for volumes that touch without sharing faces,
/// unless the case names those faces.
void prepare_mesh(mesh::Mesh& mesh, const std::vector<MaterialSettings>& materials,
                  const std::vector<BoundarySettings>& boundaries, Log& log,
                  const std::vector<PortSurfaces>& ports = {});

}  // namespace curlew::dg
