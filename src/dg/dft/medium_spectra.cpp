#include "dg/dft/medium_spectra.hpp"

#include <algorithm>

#include "core/constants.hpp"
#include "device/launch.hpp"
#include "dg/dft/volume_loss.hpp"
#include "dg/space/piola_map.hpp"
#include "dg/time/system.hpp"

namespace curlew::dg {

MediumSpectra::MediumSpectra(const Solver& solver, int material, const Frequencies& frequencies)
    : RunningSpectra(
          solver,
          std::ssize(solver.space().elements_of_material(material)) * values_per_element(solver.space()),
          frequencies),
      number_(material),
      summation_(space().device) {
  const std::vector<int>& elements = space().elements_of_material(material);
  const auto shape_of = [&](int element) { return space().part.shape(space().part.elements[element]); };
  const bool has_curved =
      std::ranges::any_of(elements, [&](int element) { return shape_of(element).is_curved(); });
  const element::Quadrature& rule = space().element.quadrature();
  std::vector<double> volumes;
  std::vector<Tensor> metrics;
  for (const int element : elements) {
    const element::Shape shape = shape_of(element);
    const double factor = space().part.elements[element].factors.permittivity;
    for (std::size_t i = 0; i < rule.points.size(); ++i) {
      volumes.push_back(factor * rule.weights[i] * volume_of(shape.corners()));
      if (has_curved) {
        metrics.push_back(inverse(PiolaMap{shape.deformation(rule.points[i])}.weight(Tensor::identity())));
      }
    }
  }
  slots_ = {space().device, space().tiling.slots(elements)};
  to_quadrature_ = {space().device, space().element.to_quadrature().values()};
  volumes_ = {space().device, volumes};
  metrics_ = {space().device, metrics};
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

std::vector<double> MediumSpectra::loss() {
  const element::ReferenceElement& element = space().element;
  std::vector<double> watts = integrate([&](int frequency, double* sum) {
    summation_(std::ssize(volumes_),
               SquareTerms{element.node_count(), element.to_quadrature().rows(), to_quadrature_.data(),
                           volumes_.data(), metrics_.data(), estimates(frequency)},
               sum);
  });
  const Material& material = space().media.materials()[number_].material;
  for (std::size_t i = 0; i < watts.size(); ++i) {
    watts[i] *= -two_pi * frequencies()[i] * si::eps0 * material.susceptibility(frequencies()[i]).imag() / 2;
  }
  return watts;
}

}  // namespace curlew::dg
