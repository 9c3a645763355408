#include "mesh/partition/curve_order.hpp"

#include <algorithm>

namespace curlew::mesh {
namespace {

constexpr int bits_per_axis = 21;

/// The index along the Hilbert curve, by Skilling's method (2004): undo each level's rotation, then read the
/// interleaved bits as a Gray code.
std::uint64_t hilbert_key(std::array<std::uint32_t, 3> cell) {
  for (int level = bits_per_axis - 1; level > 0; --level) {
    const std::uint32_t finer = (1U << level) - 1;
    for (std::uint32_t& coordinate : cell) {
      const std::uint32_t reflect = 0U - (coordinate >> level & 1U);
      const std::uint32_t exchanged = (cell[0] ^ coordinate) & finer & ~reflect;
      coordinate ^= exchanged;
      cell[0] ^= exchanged | (finer & reflect);
    }
  }
  std::uint64_t key = 0;
  for (int level = bits_per_axis - 1; level >= 0; --level) {
    for (const std::uint32_t coordinate : cell) key = key << 1U | ((key ^ coordinate >> level) & 1U);
  }
  return key;
}

Point centre_of(GlobalElement element, const Mesh& mesh) { return centroid_of(mesh.corners(mesh[element])); }

/// `z_scale` is 0 to leave z out.
std::vector<GlobalElement> hilbert_order(const Mesh& mesh, double z_scale) {
  const Bounds& bounds = mesh.outline.bounds;
  const double cells_per_metre = ((1 << bits_per_axis) - 1) / bounds.longest_side();
  std::vector<std::pair<std::uint64_t, GlobalElement>> keyed(mesh.size());
  for (int element = 0; element < mesh.size(); ++element) {
    Point offset = centre_of(GlobalElement{element}, mesh) - bounds.min;
    offset.z *= z_scale;
    const auto cell = convert<std::uint32_t>(cells_per_metre * offset);
    keyed[element] = {hilbert_key({cell.x, cell.y, cell.z}), GlobalElement{element}};
  }
  std::sort(keyed.begin(), keyed.end());

  std::vector<GlobalElement> order(keyed.size());
  std::transform(keyed.begin(), keyed.end(), order.begin(), [](const auto& entry) { return entry.second; });
  return order;
}

}  // namespace

std::vector<GlobalElement> curve_order(const Mesh& mesh) {
  std::vector<GlobalElement> order = hilbert_order(mesh, 1);
  if (!mesh.outline.is_swept) return order;
  // A slice is about one element thick.
  const Point sides = mesh.outline.bounds.max - mesh.outline.bounds.min;
  const double thickness = std::cbrt(4 * sides.x * sides.y * sides.z / mesh.size());
  std::vector<double> slices(mesh.size());
  for (const GlobalElement element : order) {
    slices[element.value()] = std::floor(centre_of(element, mesh).z / thickness);
  }
  std::ranges::stable_sort(order, {}, [&](GlobalElement element) { return slices[element.value()]; });
  return order;
}

std::vector<GlobalElement> column_order(const Mesh& mesh) { return hilbert_order(mesh, 0); }

}  // namespace curlew::mesh
