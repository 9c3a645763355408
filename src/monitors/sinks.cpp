#include "monitors/sinks.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <functional>
#include <set>

#include "core/bounds.hpp"
#include "core/constants.hpp"
#include "dg/dft/surface_fields.hpp"
#include "element/node_counts.hpp"
#include "em/pml/pml_shape.hpp"

namespace curlew::monitors {
namespace {

/// The time that a wave takes over a distance, or until the medium has absorbed it.
double delay_over(double metres, const dg::Material& material, const std::optional<Band>& band) {
  constexpr int samples = 16;
  constexpr double most_nepers = 5;
  const double permittivity = material.permittivity.most(), permeability = material.permeability.most();
  double optical_path = metres * std::sqrt(permittivity * permeability);
  for (int i = 1; band && i <= samples; ++i) {
    const double hertz = std::lerp(band->low, band->high, 1.0 * i / samples);
    const std::complex<double> index =
        std::sqrt((permittivity + material.susceptibility(hertz)) * permeability);
    const double nepers = two_pi * hertz / si::c0 * std::abs(index.imag()) * metres;
    optical_path =
        std::max(optical_path, index.real() * metres * most_nepers / std::max(nepers, most_nepers));
  }
  return optical_path / si::c0;
}

class SinkSurvey {
 public:
  SinkSurvey(const mesh::MeshPart& part, const dg::Media& media, int order, const std::optional<Band>& band,
             const parallel::Communicator& ranks)
      : part_(part), media_(media), order_(order), band_(band), ranks_(ranks) {}

  std::vector<mesh::LocalFace> walls_that(const std::function<bool(const dg::Boundary&)>& question) const {
    return faces_where(part_, [&](const mesh::PartElement& element, const mesh::FaceNeighbour& neighbour) {
      return media_.wall_is(question, neighbour) && media_.material(element.regions).is_physical();
    });
  }

  Sink surface(config::SinkSize::Kind kind, const std::vector<mesh::LocalFace>& faces) const {
    std::vector<dg::SurfaceFace> oriented;
    std::vector<int> elements;
    for (const mesh::LocalFace& face : faces) {
      oriented.push_back({face, true});
      elements.push_back(face.element.value());
    }
    return {size_of(kind, elements, dg::trace_components * element::nodes_per_face(order_)), oriented};
  }

  Sink medium(int material) const {
    std::vector<int> elements;
    for (int index = 0; index < part_.size(); ++index) {
      if (media_.material_number(part_.elements[index].regions) == material) elements.push_back(index);
    }
    return {size_of(config::SinkSize::Kind::medium, elements, 3 * element::nodes_per_element(order_)),
            {},
            material};
  }

 private:
  config::SinkSize size_of(config::SinkSize::Kind kind, const std::vector<int>& elements,
                           int values_each) const {
    Bounds bounds;
    std::set<int> materials;
    for (const int index : elements) {
      for (const Point& corner : part_.elements[index].corners) bounds.include(corner);
      materials.insert(media_.material_number(part_.elements[index].regions));
    }
    Point sides{};
    for (int axis = 0; axis < 3; ++axis) {
      const double end = ranks_.max(bounds.max[axis]);
      sides[axis] = std::max(end + ranks_.max(-bounds.min[axis]), 0.0);
    }
    double delay = 0;
    for (const int material : materials) {
      delay = std::max(delay, delay_over(norm(sides), media_.materials()[material].material, band_));
    }
    return {kind, ranks_.sum(static_cast<double>(elements.size()) * values_each), ranks_.max(delay)};
  }

  const mesh::MeshPart& part_;
  const dg::Media& media_;
  int order_;
  std::optional<Band> band_;
  const parallel::Communicator& ranks_;
};

}  // namespace

std::vector<Sink> find_sinks(const mesh::MeshPart& part, const dg::Media& media, int order,
                             const std::optional<Band>& band, const parallel::Communicator& ranks) {
  using Kind = config::SinkSize::Kind;
  const SinkSurvey survey(part, media, order, band, ranks);
  std::vector<mesh::LocalFace> exits = survey.walls_that(&dg::Boundary::is_open);
  for (const mesh::LocalFace& face : em::faces_into_pml(part, media)) exits.push_back(face);
  std::vector<Sink> sinks{survey.surface(Kind::walls, survey.walls_that(&dg::Boundary::is_lossy)),
                          survey.surface(Kind::exits, exits)};
  for (int number = 0; number < std::ssize(media.materials()); ++number) {
    const dg::Material& material = media.materials()[number].material;
    if (material.is_physical() && material.stiffness().decay != 0) sinks.push_back(survey.medium(number));
  }
  return sinks;
}

std::vector<config::SinkSize> sizes_of(const std::vector<Sink>& sinks) {
  std::vector<config::SinkSize> sizes(sinks.size());
  std::ranges::transform(sinks, sizes.begin(), &Sink::size);
  return sizes;
}

}  // namespace curlew::monitors
