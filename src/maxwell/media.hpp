#pragma once

#include <optional>
#include <vector>

#include "core/log.hpp"
#include "mesh/mesh_part.hpp"

#include "maxwell/boundary.hpp"
#include "maxwell/material.hpp"

namespace curlew {

/// The surfaces of one port.
using PortSurfaces = std::vector<GroupName>;

/// A case's materials and boundaries, laid on a mesh's regions and surfaces.
class Media {
 public:
  /// Throws an InputError for an unknown name, a region left out, or two settings for one place.
  Media(const MeshOutline& mesh, const std::vector<MaterialSettings>& materials,
        const std::vector<BoundarySettings>& boundaries, Log& log,
        const std::vector<PortSurfaces>& ports = {});

  /// Each material that the case gives, or else vacuum alone.
  const std::vector<MaterialSettings>& materials() const { return materials_; }
  int material_number(GroupSet regions) const { return material_numbers_[regions.value()]; }
  const Material& material(GroupSet regions) const { return materials_[material_number(regions)].material; }
  /// Nothing, where no boundary is named. Outer faces then get `default_boundary`.
  const std::optional<Boundary>& boundary(GroupSet surfaces) const { return boundaries_[surfaces.value()]; }

  /// The boundary that ends the fields at a face, if one does. Behind a port's outer face is the default one.
  const Boundary* wall(const Beyond& beyond) const;
  /// Whether the face has a wall and no port, and the wall says yes, as to `&Boundary::is_conductor`.
  bool wall_is(const auto& question, const Beyond& beyond) const {
    const Boundary* const own = wall(beyond);
    return own != nullptr && std::invoke(question, *own) && !is_port(beyond.surfaces);
  }
  bool is_port(GroupSet surfaces) const { return is_port_[surfaces.value()]; }

  /// Whether anything but the scheme itself can take energy out of the fields.
  bool has_losses() const;
  /// Whether energy can leave the mesh, through a layer, an absorbing wall or a port.
  bool is_open() const;

  /// A perfect electric conductor.
  static const Boundary& default_boundary();

 private:
  bool has_walls_that(const std::function<bool(const Boundary&)>& question) const;

  std::vector<MaterialSettings> materials_;
  std::vector<int> material_numbers_;
  std::vector<std::optional<Boundary>> boundaries_;
  std::vector<bool> is_port_;
};

/// Does to the whole mesh what must come before it is partitioned: joins the periodic pairs, marks the
/// anisotropic regions, and bonds the faces of the absorbing layers. Throws an InputError for volumes that
/// touch without sharing faces, unless the case names those faces.
void prepare_mesh(Mesh& mesh, const std::vector<MaterialSettings>& materials,
                  const std::vector<BoundarySettings>& boundaries, Log& log,
                  const std::vector<PortSurfaces>& ports = {});

}  // namespace curlew
