#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "mesh/topology/mesh.hpp"

namespace curlew::mesh {

/// Identifies a mesh whatever its file format, to check that a checkpoint or a partition belongs to it.
struct MeshFingerprint {
  std::int64_t elements;
  /// Checksums of the elements' vertex numbers, of their nodes' positions, and of their regions and surfaces.
  std::int64_t connections, positions, groups;

  explicit MeshFingerprint(const Mesh& mesh);
  MeshFingerprint() = default;

  /// Describes how this mesh differs from an earlier one, if it does.
  std::optional<std::string> change_from(const MeshFingerprint& earlier) const;

  friend void serialize(auto& archive, MeshFingerprint& own) {
    archive(own.elements, own.connections, own.positions, own.groups);
  }
};

}  // namespace curlew::mesh
