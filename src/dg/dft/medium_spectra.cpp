#include "dg/dft/medium_spectra.hpp"

#include <algorithm>
#include <cmath>

#include "core/constants.hpp"
#include "device/launch.hpp"
#include "dg/dft/volume_loss.hpp"
#include "dg/space/piola_map.hpp"
#include "dg/time/system.hpp"

namespace curlew::dg {

MediumSpectra::MediumSpectra(const Solver& solver, int material, const Frequencies& frequencies)
    : PowerSpectra(
          solver,
          std::ssize(solver.space().elements_of_material(material)) * 3 * solver.space().element.node_count(),
          frequencies),
      number_(material),
      summation_(space().device) {
  const std::vector<int>& elements = space().elements_of_material(material);
  const Material& medium = space().media.materials()[material].material;
  const bool needs_maps = !medium.has_isotropic_currents() || std::ranges::any_of(elements, [&](int index) {
    const mesh::PartElement& element = space().part.elements[index];
    return space().part.shape(element).is_curved() || !element.factors.are_one();
  });
  const element::Quadrature& rule = space().element.quadrature();
  std::vector<double> roots;
  std::vector<Tensor> maps;
  for (const int index : elements) {
    const mesh::PartElement& element = space().part.elements[index];
    const element::Shape shape = space().part.shape(element);
    for (const double weight : rule.weights) roots.push_back(std::sqrt(weight * volume_of(shape.corners())));
    if (!needs_maps) continue;
    for (const Barycentric& point : rule.points) {
      const PiolaMap map{shape.deformation(point)};
      maps.push_back(std::sqrt(determinant(map.gradient)) * medium.root_of_shares() *
                     element.factors.electric() * map.from_stored());
    }
  }
  slots_ = {space().device, space().tiling.slots(elements)};
  to_quadrature_ = {space().device, space().element.to_quadrature().values()};
  roots_ = {space().device, roots};
  maps_ = {space().device, maps};
}

void MediumSpectra::sample(double /*time*/,
                           double* values) const {  // NOLINT(readability-non-const-parameter)
  solver().visit([&]<class T>(const System<T>& system) {
    for_each(space().device, std::ssize(slots_) * system.op.view().nodes_per_element,
             SampleElements<T>{slots_.data(), system.fields().read_only(), values});
  });
}

std::optional<std::vector<mesh::LocalFace>> MediumSpectra::owners() const {
  return checkpoint::as_owners(space().elements_of_material(number_));
}

Weighting MediumSpectra::weighting() const {
  const element::ReferenceElement& element = space().element;
  return {element.node_count(), element.to_quadrature().rows(), 1, 3, to_quadrature_.data(), roots_.data(),
          maps_.data()};
}

double MediumSpectra::watts_per_product(double hertz) const {
  const Material& material = space().media.materials()[number_].material;
  return -two_pi * hertz * si::eps0 * material.susceptibility(hertz).imag() / 2;
}

std::vector<double> MediumSpectra::power() {
  std::vector<double> watts = integrate([&](int frequency, double* sum) {
    summation_(std::ssize(roots_), SquareTerms{weighting(), estimates(frequency)}, sum);
  });
  for (std::size_t i = 0; i < watts.size(); ++i) watts[i] *= watts_per_product(frequencies()[i]);
  return watts;
}

}  // namespace curlew::dg
