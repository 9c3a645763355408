#include "mesh/topology/fingerprint.hpp"

#include <fmt/format.h>

#include "core/checksum.hpp"

namespace curlew::mesh {
namespace {

/// For each set, a checksum of its groups' numbers and names.
std::vector<std::int64_t> checksums_of(const Groups& groups) {
  std::map<int, std::string> names;
  for (const Group& group : groups.all()) names[group.number] = group.name;
  std::vector<std::int64_t> sums;
  for (int set = 0; set < groups.set_count(); ++set) {
    Checksum sum;
    for (const int number : groups.members(GroupSet{set})) {
      sum.add(fmt::format("{}={};", number, names[number]));
    }
    sums.push_back(sum.value());
  }
  return sums;
}

}  // namespace

MeshFingerprint::MeshFingerprint(const Mesh& mesh) : elements(mesh.size()) {
  const std::vector<std::int64_t> regions = checksums_of(mesh.outline.regions),
                                  surfaces = checksums_of(mesh.outline.surfaces);
  Checksum of_vertices, of_nodes, of_groups;
  of_nodes.add_bytes_of<Point>(mesh.vertices);
  for (const Tetrahedron& element : mesh.tetrahedra) {
    of_vertices.add_bytes_of<std::int32_t>(element.vertices);
    std::array<std::int64_t, 1 + faces_per_element> own{regions[element.regions.value()]};
    for (int face = 0; face < faces_per_element; ++face) {
      own[1 + face] = surfaces[element.surfaces[face].value()];
    }
    of_groups.add_bytes_of<std::int64_t>(own);
  }
  connections = of_vertices.value();
  positions = of_nodes.value();
  groups = of_groups.value();
}

std::optional<std::string> MeshFingerprint::change_from(const MeshFingerprint& earlier) const {
  if (elements != earlier.elements) {
    return fmt::format("the mesh had {} tetrahedra, and now has {}", earlier.elements, elements);
  }
  if (connections != earlier.connections) {
    return "the mesh's elements are now numbered or joined in another way";
  }
  if (positions != earlier.positions) return "nodes of the mesh have moved";
  if (groups != earlier.groups) return "the mesh's regions or surfaces have changed";
  return std::nullopt;
}

}  // namespace curlew::mesh
