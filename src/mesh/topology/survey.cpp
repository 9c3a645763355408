#include "mesh/topology/survey.hpp"

#include <algorithm>

namespace curlew::mesh {
namespace {

ElementSurvey survey_element(ElementTag tag, const Corners& corners) {
  const double inradius = inradius_of(corners);
  return {tag, centroid_of(corners), inradius, std::sqrt(24) * inradius / longest_edge_of(corners)};
}

void survey_groups(const MeshOutline& outline, const std::vector<double>& volume_in_set, MeshSurvey& result) {
  for (const Group& group : outline.regions.all()) {
    RegionSurvey& region = result.regions.emplace_back(RegionSurvey{group});
    for (const GroupSet set : outline.regions.sets_with({group.number})) {
      region.elements += outline.elements_in_set[set.value()];
      region.volume += volume_in_set[set.value()];
    }
  }
  for (const Group& group : outline.surfaces.all()) {
    SurfaceSurvey& surface = result.surfaces.emplace_back(SurfaceSurvey{group});
    for (const GroupSet set : outline.surfaces.sets_with({group.number})) {
      surface.faces += outline.faces_in_set[set.value()];
    }
  }
  for (const FaceCounts& faces : outline.faces_in_set) result.outer_faces += faces.outer;
  result.outer_faces_on_no_surface = outline.faces_in_set[0].outer;
}

std::vector<ElementSurvey> least_by(double ElementSurvey::*measure,
                                    const std::vector<ElementSurvey>& elements) {
  constexpr std::size_t shown = 3;
  std::vector<ElementSurvey> least(std::min(shown, elements.size()));
  std::partial_sort_copy(
      elements.begin(), elements.end(), least.begin(), least.end(),
      [&](const ElementSurvey& a, const ElementSurvey& b) { return a.*measure < b.*measure; });
  return least;
}

}  // namespace

MeshSurvey survey(const Mesh& mesh) {
  MeshSurvey result{.source = mesh.outline.source,
                    .elements = mesh.size(),
                    .left_handed_elements = mesh.left_handed_count,
                    .bounds = mesh.outline.bounds};
  std::vector<double> volume_in_set(mesh.outline.regions.set_count());
  std::vector<ElementSurvey> elements;
  elements.reserve(mesh.tetrahedra.size());
  for (const Tetrahedron& element : mesh.tetrahedra) {
    const element::CurvedShape* const shape = mesh.curved_shape(element);
    const double volume = shape != nullptr ? shape->volume() : volume_of(mesh.corners(element));
    result.volume += volume;
    volume_in_set[element.regions.value()] += volume;
    if (shape != nullptr) ++result.curved_elements;
    elements.push_back(survey_element(element.tag, mesh.corners(element)));
  }
  survey_groups(mesh.outline, volume_in_set, result);

  result.smallest = least_by(&ElementSurvey::inradius, elements);
  result.flattest = least_by(&ElementSurvey::quality, elements);
  const auto middle = elements.begin() + mesh.size() / 2;
  std::ranges::nth_element(elements, middle, {}, &ElementSurvey::inradius);
  result.median_inradius = middle->inradius;
  return result;
}

}  // namespace curlew::mesh
