#pragma once

#include <cstdint>
#include <vector>

#include "mesh/partition/mesh_part.hpp"

namespace curlew::checkpoint {

/// Where an array holds the numbers of some elements or faces. Each has a row of them, in an order that is
/// the same on any backend.
struct RowLayout {
  struct Row {
    mesh::LocalFace owner;  ///< with face 0 for an element
    std::int64_t start;
  };
  struct Axis {
    std::int64_t count, stride;
  };

  std::vector<Row> rows;
  std::vector<Axis> axes;  ///< of a row, the slowest first

  /// `start_of` takes a place in the list.
  static RowLayout of(const std::vector<mesh::LocalFace>& owners, const auto& start_of,
                      std::vector<Axis> axes) {
    RowLayout layout{{}, std::move(axes)};
    layout.rows.reserve(owners.size());
    for (int entry = 0; const mesh::LocalFace& owner : owners) {
      layout.rows.push_back({owner, start_of(entry++)});
    }
    return layout;
  }
};

inline std::vector<mesh::LocalFace> as_owners(const std::vector<int>& elements) {
  std::vector<mesh::LocalFace> owners;
  owners.reserve(elements.size());
  for (const int element : elements) owners.push_back({mesh::LocalElement{element}, 0});
  return owners;
}

inline std::vector<mesh::LocalFace> all_elements_of(const mesh::MeshPart& part) {
  std::vector<mesh::LocalFace> owners(part.size());
  for (int element = 0; element < part.size(); ++element) owners[element] = {mesh::LocalElement{element}, 0};
  return owners;
}

}  // namespace curlew::checkpoint
