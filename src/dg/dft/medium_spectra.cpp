#include "dg/dft/medium_spectra.hpp"

#include <algorithm>

#include "core/constants.hpp"
#include "device/launch.hpp"
#include "dg/dft/volume_loss.hpp"
#include "dg/space/piola_map.hpp"
#include "dg/time/system.hpp"

namespace curlew::dg {

struct MediumSpectra::Arrays {
  device::Buffer<int> elements;
  device::Buffer<double> to_quadrature, volumes;
  device::Buffer<Tensor> metrics;
  device::Summation summation;
};

MediumSpectra::MediumSpectra(const Solver& solver, int material, const Frequencies& frequencies)
    : MediumSpectra(solver, material, solver.space().elements_of_material(material), frequencies) {}

MediumSpectra::MediumSpectra(const Solver& solver, int material, const std::vector<int>& elements,
                             const Frequencies& frequencies)
    : RunningSpectra(solver, std::ssize(elements) * values_per_element(solver.space()), frequencies),
      number_(material),
      material_(space().media.materials()[material].material) {
  const auto shape_of = [&](int element) { return space().part.shape(space().part.elements[element]); };
  const bool has_curved = std::any_of(elements.begin(), elements.end(),
                                      [&](int element) { return shape_of(element).is_curved(); });
  const element::Quadrature& rule = space().element.quadrature();
  std::vector<double> volumes;
  std::vector<Tensor> metrics;
  for (const int element : elements) {
    const element::Shape shape = shape_of(element);
    for (std::size_t i = 0; i < rule.points.size(); ++i) {
      volumes.push_back(rule.weights[i] * volume_of(shape.corners()));
      if (has_curved) {
        metrics.push_back(inverse(PiolaMap{shape.deformation(rule.points[i])}.weight(Tensor::identity())));
      }
    }
  }
  device::Device& device = space().device;
  arrays_ = std::make_unique<Arrays>(Arrays{{device, space().tiling.slots(elements)},
                                            {device, space().element.to_quadrature().values()},
                                            {device, volumes},
                                            {device, metrics},
                                            device::Summation(device)});
}

MediumSpectra::~MediumSpectra() = default;

void MediumSpectra::sample(double /*time*/,
                           double* values) const {  // NOLINT(readability-non-const-parameter)
  solver().visit([&]<class T>(const System<T>& system) {
    for_each(space().device, std::ssize(arrays_->elements) * system.op.view().nodes_per_element,
             SampleElements<T>{arrays_->elements.data(), system.state.fields().read_only(), values});
  });
}

std::optional<std::vector<mesh::LocalFace>> MediumSpectra::owners() const {
  return checkpoint::as_owners(space().elements_of_material(number_));
}

std::vector<double> MediumSpectra::loss() {
  const element::ReferenceElement& element = space().element;
  std::vector<double> watts = integrate([&](int frequency, double* sum) {
    arrays_->summation(
        std::ssize(arrays_->volumes),
        SquareTerms{element.node_count(), element.to_quadrature().rows(), arrays_->to_quadrature.data(),
                    arrays_->volumes.data(), arrays_->metrics.data(), estimates(frequency)},
        sum);
  });
  for (std::size_t i = 0; i < watts.size(); ++i) {
    watts[i] *= -two_pi * frequencies()[i] * si::eps0 * material_.susceptibility(frequencies()[i]).imag() / 2;
  }
  return watts;
}

}  // namespace curlew::dg
