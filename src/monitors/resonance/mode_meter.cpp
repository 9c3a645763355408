#include "monitors/resonance/mode_meter.hpp"

namespace curlew::monitors {
namespace {

double square_of(const Point& real, const Point& imaginary) {
  return dot(real, real) + dot(imaginary, imaginary);
}

double square_in(const Tensor& constant, const Point& real, const Point& imaginary) {
  return dot(real, constant * real) + dot(imaginary, constant * imaginary);
}

/// d(ω χ) / dω, which dispersion adds to the permittivity in the stored electric energy.
double dispersive_share(const dg::Material& material, double hertz) {
  constexpr double nudge = 1e-4;
  const auto at = [&](double factor) { return factor * material.susceptibility(factor * hertz).real(); };
  return (at(1 + nudge) - at(1 - nudge)) / (2 * nudge);
}

}  // namespace

struct ModeMeter::VolumeSums {
  double electric, magnetic;  // ignoring dispersion, so that they are equal in a resonance
  double energy, heat;
  double e_squared_real, e_squared_imaginary;
  Point e_real, e_imaginary;
  Point flow;  // the integral of the Poynting vector
  double in_pml = 0;

  std::span<double> numbers() { return {&electric, sizeof(VolumeSums) / sizeof(double)}; }
};

ModeMeter::ModeMeter(const dg::Discretisation& space, const std::optional<BeamAxis>& axis,
                     dg::ModelSymmetry symmetry, const std::vector<em::Port>& ports)
    : space_(space), symmetry_(std::move(symmetry)), rims_(space), ports_(ports) {
  if (axis) axis_.emplace(space, *axis, symmetry_);
}

ModeMeter::VolumeSums ModeMeter::sum_over_volume(const dg::PhasorField& field, double hertz) const {
  const element::Quadrature& rule = space_.element.quadrature();
  const dg::Resampler at_points(space_, rule.points);
  std::vector<VolumeSums> of_elements(space_.part.size());
#pragma omp parallel for
  for (int index = 0; index < space_.part.size(); ++index) {
    const mesh::PartElement& element = space_.part.elements[index];
    const dg::Material& material = space_.media.material(element.regions);
    const element::Shape shape = space_.part.shape(element);
    const Tensor permittivity = space_.media.permittivity(element),
                 permeability = space_.media.permeability(element),
                 factor = material.root_of_shares() * element.factors.electric();
    const Complex susceptibility = material.susceptibility(hertz);
    const double dispersion = dispersive_share(material, hertz);
    const auto real = at_points.in_the_mesh(mesh::LocalElement{index}, field.real[index]),
               imaginary = at_points.in_the_mesh(mesh::LocalElement{index}, field.imaginary[index]);
    VolumeSums& sums = of_elements[index];
    for (std::size_t i = 0; i < real.size(); ++i) {
      const Point &a = real[i].E, &b = imaginary[i].E;
      const double volume =
          rule.weights[i] * volume_of(shape.corners()) * determinant(shape.deformation(rule.points[i]));
      const double capacity = volume * si::eps0 / 4;
      const double quick = capacity * square_in(permittivity, a, b),
                   per_unit = capacity * square_of(factor * a, factor * b);
      const double magnetic = volume * si::mu0 / 4 * square_in(permeability, real[i].H, imaginary[i].H);
      if (!material.is_physical()) {
        sums.in_pml += quick + magnetic;
        continue;
      }
      sums = {sums.electric + quick + susceptibility.real() * per_unit,
              sums.magnetic + magnetic,
              sums.energy + quick + dispersion * per_unit + magnetic,
              sums.heat - 2 * two_pi * hertz * susceptibility.imag() * per_unit,
              sums.e_squared_real + volume * (dot(a, a) - dot(b, b)),
              sums.e_squared_imaginary + volume * 2 * dot(a, b),
              sums.e_real + volume * a,
              sums.e_imaginary + volume * b,
              sums.flow + volume / 2 * (cross(a, real[i].H) + cross(b, imaginary[i].H))};
    }
  }

  VolumeSums all{};
  for (VolumeSums& own : of_elements) {
    std::ranges::transform(own.numbers(), all.numbers(), all.numbers().begin(), std::plus());
  }
  space_.ranks.sum(all.numbers());
  return all;
}

ModeFigures ModeMeter::normalise(dg::PhasorField& field, double hertz) const {
  const VolumeSums sums = sum_over_volume(field, hertz);
  // Lumped parts store energy that the fields lack.
  double in_parts = 0;
  std::vector<double> watts;
  watts.reserve(ports_.size());
  for (const em::Port& port : ports_) {
    const em::PortUptake uptake = port.uptake_of(field, hertz, space_);
    watts.push_back(uptake.watts);
    in_parts += uptake.joules;
  }
  const double energy = sums.energy + in_parts, copies = symmetry_.copies;

  Complex factor = std::polar(1 / std::sqrt(copies * energy),
                              -std::atan2(sums.e_squared_imaginary, sums.e_squared_real) / 2);
  ModeFigures figures{.medium_power = sums.heat / energy,
                      .axis = axis_ ? (*axis_)(field, hertz) : AxisFigures{},
                      .group_velocity = 1 / energy * sums.flow,
                      .is_balanced = std::abs(sums.electric - sums.magnetic) <
                                     (space_.media.is_open() ? 0.5 : 0.05) * energy + in_parts,
                      .share_in_pml = sums.in_pml / (energy + sums.in_pml)};
  figures.axis.voltage *= factor;
  figures.axis.kick *= std::abs(factor);
  const Point mean = factor.real() * sums.e_real - factor.imag() * sums.e_imaginary;
  const double forwards = axis_ ? figures.axis.voltage.real() + figures.axis.voltage.imag()
                                : std::max({mean.x, mean.y, mean.z},
                                           [](double a, double b) { return std::abs(a) < std::abs(b); });
  field.multiply(forwards < 0 ? -factor : factor);

  for (std::size_t i = 0; i < ports_.size(); ++i) {
    (ports_[i].settings().circuit ? figures.medium_power : figures.port_powers.emplace_back()) +=
        watts[i] / energy;
  }
  for (const MirrorPlane& mirror : symmetry_.mirrors) {
    figures.group_velocity =
        figures.group_velocity - dot(figures.group_velocity, mirror.kept.normal) * mirror.kept.normal;
  }
  figures.walls = measure_walls(field, hertz, rims_, space_);
  figures.walls.power *= copies;
  figures.walls.squared_current *= copies;
  figures.radiated_power = copies * radiated_power(field, space_);
  return figures;
}

}  // namespace curlew::monitors
