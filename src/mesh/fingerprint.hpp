#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "mesh/mesh.hpp"

namespace curlew {

/// Tells whether a stored checkpoint or partition is of this mesh, in whatever file that came.
struct MeshFingerprint {
  std::int64_t elements;
  /// Checksums of the elements' vertex numbers, of their nodes' positions, and of their regions and surfaces.
  std::int64_t connections, positions, groups;

  explicit MeshFingerprint(const Mesh& mesh);
  MeshFingerprint() = default;

  /// What this mesh has that an earlier one had not, if anything.
  std::optional<std::string> change_from(const MeshFingerprint& earlier) const;

  friend void list_state(auto& list, MeshFingerprint& own) {
    list(own.elements, own.connections, own.positions, own.groups);
  }
};

}  // namespace curlew
