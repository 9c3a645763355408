#include "mesh/partition.hpp"

#include <fmt/format.h>
#include <metis.h>

#include <algorithm>

#include "mesh/curve_order.hpp"

namespace curlew {
namespace {

std::vector<int> cut_along_curve(const Mesh& mesh, int ranks) {
  std::vector<int> owners(mesh.size());
  if (ranks == 1) return owners;
  std::int64_t place = 0;
  for (const GlobalElement element : curve_order(mesh)) {
    owners[element.value()] = static_cast<int>(place++ * ranks / mesh.size());
  }
  return owners;
}

std::vector<int> cut_with_metis(const Mesh& mesh, int ranks) {
  std::vector<idx_t> starts{0};
  std::vector<idx_t> neighbours;
  neighbours.reserve(mesh.tetrahedra.size() * faces_per_element);
  for (const Tetrahedron& element : mesh.tetrahedra) {
    for (const GlobalFace face : element.neighbours) {
      // Across a periodic pair, two elements may meet twice. METIS takes each edge once.
      const idx_t other = face.element().value();
      if (face.exists() && std::count(neighbours.begin() + starts.back(), neighbours.end(), other) == 0) {
        neighbours.push_back(other);
      }
    }
    starts.push_back(static_cast<idx_t>(neighbours.size()));
  }

  std::array<idx_t, METIS_NOPTIONS> options{};
  METIS_SetDefaultOptions(options.data());
  options[METIS_OPTION_UFACTOR] = 5;  // the slowest rank sets the pace, so allow it only 0.5% more
  idx_t elements = mesh.size();
  idx_t constraints = 1;
  idx_t parts = ranks;
  idx_t cut_faces = 0;
  std::vector<idx_t> owners(mesh.size());
  const int status =
      METIS_PartGraphKway(&elements, &constraints, starts.data(), neighbours.data(), nullptr, nullptr,
                          nullptr, &parts, nullptr, nullptr, options.data(), &cut_faces, owners.data());
  if (status != METIS_OK) {
    throw Error(fmt::format("METIS could not cut the mesh into {} parts: {}.", ranks,
                            status == METIS_ERROR_MEMORY ? "out of memory" : "it reports an error"));
  }
  return {owners.begin(), owners.end()};
}

}  // namespace

std::vector<int> partition(const Mesh& mesh, int ranks) {
  // METIS fails, or complains on standard output, on one part and when the parts would be nearly empty.
  constexpr int fewest_elements_per_part = 16;
  if (ranks > 1 && mesh.size() / ranks >= fewest_elements_per_part) return cut_with_metis(mesh, ranks);
  return cut_along_curve(mesh, ranks);
}

}  // namespace curlew
