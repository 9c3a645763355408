#pragma once

#include <optional>
#include <vector>

#include "core/log.hpp"
#include "maxwell/settings.hpp"
#include "mesh/mesh.hpp"

namespace curlew {

/// A case's materials and boundaries, laid on a mesh's regions and surfaces.
class Media {
 public:
  /// Throws an InputError for an unknown name, a region left out, or two settings for one place.
  Media(const MeshOutline& mesh, const std::vector<MaterialSettings>& materials,
        const std::vector<BoundarySettings>& boundaries, Log& log);

  const Material& material(GroupSet regions) const { return materials_[regions.value()]; }
  /// Nothing, where no boundary is named. Outer faces then get `default_boundary`.
  std::optional<BoundaryType> boundary(GroupSet surfaces) const { return boundaries_[surfaces.value()]; }

  static constexpr BoundaryType default_boundary = BoundaryType::pec;

 private:
  std::vector<Material> materials_;
  std::vector<std::optional<BoundaryType>> boundaries_;
};

}  // namespace curlew
