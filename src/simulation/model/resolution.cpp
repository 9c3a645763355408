#include "simulation/model/resolution.hpp"

#include <algorithm>

#include "simulation/case_requirements.hpp"

namespace curlew::simulation {
namespace {

struct LargestElement {
  double edge;
  mesh::ElementTag tag;
  Point position;
};

LargestElement largest_of(int material, const dg::Discretisation& space) {
  LargestElement own{};
  for (const int index : space.elements_of_material(material)) {
    const mesh::PartElement& element = space.part.elements[index];
    if (const double edge = longest_edge_of(element.corners); edge > own.edge) {
      own = {edge, element.tag, centroid_of(element.corners)};
    }
  }
  const std::vector<LargestElement> all = space.ranks.all_gather(own);
  return *std::max_element(all.begin(), all.end(),
                           [](const LargestElement& a, const LargestElement& b) { return a.edge < b.edge; });
}

}  // namespace

std::optional<Resolution> find_resolution(const CaseSettings& settings, const dg::Discretisation& space) {
  const std::optional<Band> band = band_of(settings);
  if (!band) return std::nullopt;

  // Near a material's pole, the shortest wavelength may lie inside the band.
  constexpr int samples = 65;
  std::vector<Resolution::Worst> worst(samples, {std::numeric_limits<double>::max()});
  for (int material = 0; material < std::ssize(space.media.materials()); ++material) {
    if (!space.media.materials()[material].material.is_physical()) continue;  // waves decay in a PML anyway
    const LargestElement largest = largest_of(material, space);
    for (int i = 0; largest.edge > 0 && i < samples; ++i) {
      const double frequency =
          std::lerp(band->low > 0 ? band->low : band->high / samples, band->high, i / (samples - 1.0));
      const double points = space.scheme.order *
                            space.media.materials()[material].material.shortest_wavelength(frequency) /
                            largest.edge;
      if (points < worst[i].points_per_wavelength) {
        worst[i] = {points, frequency, largest.tag, largest.position};
      }
    }
  }
  return Resolution{*band, worst.front(), worst.back(),
                    *std::min_element(worst.begin(), worst.end(), [](const auto& a, const auto& b) {
                      return a.points_per_wavelength < b.points_per_wavelength;
                    })};
}

}  // namespace curlew::simulation
