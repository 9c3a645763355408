#include "em/ports/first_format_port.hpp"

#include <Eigen/Dense>
#include <algorithm>

#include "em/modes/cross_section.hpp"
#include "em/ports/lumped_port.hpp"
#include "em/ports/port_faces.hpp"
#include "em/potentials/surface_laplacian.hpp"
#include "em/terminations/termination_fit.hpp"
#include "mesh/topology/edge_chains.hpp"

namespace curlew::em {
namespace {

using Field = PortFaces::Field;

struct ScalarMode {
  std::string family;
  double wave_number;  ///< the transverse one, in 1/m
  Field field;
};

class ScalarModes {
 public:
  ScalarModes(const PortSettings& settings, const dg::Surface& surface, const PortFaces& faces, int order)
      : settings_(settings),
        surface_(surface),
        faces_(faces),
        chains_(mesh::chains_of(surface.metal_edges())),
        laplacian_(faces.shapes(), std::max(order + 1, 3), cuts_of(surface)) {}

  /// The electrostatic field for 1 V on the smallest conductor.
  Field between_conductors() const {
    std::map<mesh::EdgeKey, double> negated;
    for (const mesh::EdgeKey& edge : surface_.metal_edges()) negated[edge] = 0;
    for (const mesh::EdgeKey& edge : chains_.at(0)) negated[edge] = -1;
    return signed_as_usual(gradient_of(laplacian_.potential(negated)));
  }

  std::array<ScalarMode, 2> lowest_two() const {
    std::vector<ScalarMode> modes(std::max<std::size_t>(chains_.size(), 1) - 1, {"TEM", 0});
    const Point normal = surface_.sheet().triangles().front().normal();
    for (const auto& mode : laplacian_.lowest_modes(surface_.magnetic_edges())) {
      Field field = gradient_of(mode.shape);
      for (Vec3<double>& value : field) value = cross(normal, value);
      modes.push_back({"TE", mode.wave_number, std::move(field)});
    }
    for (const auto& mode : laplacian_.lowest_modes(surface_.metal_edges())) {
      modes.push_back({"TM", mode.wave_number, gradient_of(mode.shape)});
    }
    std::ranges::stable_sort(modes, {}, &ScalarMode::wave_number);
    ScalarMode &first = modes.at(0), &second = modes.at(1);
    const bool is_pair = first.family == second.family && second.wave_number < 1.003 * first.wave_number;
    first.field = first.wave_number == 0
                      ? between_conductors()
                      : signed_as_usual(is_pair ? polarised(first.field, second.field) : first.field);
    return {first, second};
  }

 private:
  static std::set<mesh::EdgeKey> cuts_of(const dg::Surface& surface) {
    std::set<mesh::EdgeKey> cuts = surface.metal_edges();
    cuts.merge(surface.magnetic_edges());
    return cuts;
  }

  Field gradient_of(const SurfaceLaplacian::Function& function) const {
    return faces_.tabulate([&](int face, const element::FacePoint& point) {
      return laplacian_.gradient(function, face, point);
    });
  }

  /// A uniform field gives a unit vector.
  Point mean_of(const Field& field) const {
    return 1 / std::sqrt(surface_.sheet().area() * faces_.square_of(field)) * faces_.sum_of(field);
  }

  /// The case's direction, or else the first axis on which these means have a suitable share.
  std::optional<Point> direction_for(const Point& a, const Point& b) const {
    if (settings_.direction) return settings_.direction;
    for (const Point& axis : preferred_axes) {
      if (std::hypot(dot(a, axis), dot(b, axis)) > suitable_share * std::max(norm(a), suitable_share)) {
        return axis;
      }
    }
    return std::nullopt;
  }

  Field signed_as_usual(const Field& field) const {
    const std::optional<Point> direction = direction_for(mean_of(field), {});
    return direction && dot(mean_of(field), *direction) < 0 ? PortFaces::scaled(-1, field) : field;
  }

  Field polarised(const Field& first, const Field& second) const {
    const Point a = mean_of(first), b = mean_of(second);
    const std::optional<Point> direction = direction_for(a, b);
    if (!direction) return first;
    Field mixed = PortFaces::scaled(dot(a, *direction) / std::sqrt(faces_.square_of(first)), first);
    const double share = dot(b, *direction) / std::sqrt(faces_.square_of(second));
    for (std::size_t i = 0; i < mixed.size(); ++i) mixed[i] = mixed[i] + share * second[i];
    return mixed;
  }

  const PortSettings& settings_;
  const dg::Surface& surface_;
  const PortFaces& faces_;
  std::vector<std::vector<mesh::EdgeKey>> chains_;
  SurfaceLaplacian laplacian_;
};

struct UniformLine {
  const dg::Material& medium;
  const ScalarMode& mode;

  Complex permittivity(double hertz) const {
    return medium.permittivity.mean() + medium.susceptibility(hertz);
  }

  double cutoff_for(double wave_number, double hertz) const {
    return wave_number * si::c0 /
           (two_pi * std::sqrt(std::abs(permittivity(hertz).real()) * medium.permeability.mean()));
  }

  Complex impedance(Complex s) const {
    const Complex own = permittivity(s.imag() / two_pi);
    // Taking two separate square roots puts the branch cuts in the left half-plane.
    const Complex in_medium = s / si::c0 * std::sqrt(own * medium.permeability.mean());
    Complex gamma = std::sqrt(in_medium + Complex(0, mode.wave_number)) *
                    std::sqrt(in_medium - Complex(0, mode.wave_number));
    if (gamma.real() + gamma.imag() < 0) gamma = -gamma;
    return mode.family == "TM" ? gamma / (s * si::eps0 * own)
                               : s * si::mu0 * medium.permeability.mean() / gamma;
  }

  ModeSample sample(double hertz) const {
    const Complex own = permittivity(hertz);
    const double permeability = medium.permeability.mean(),
                 square = std::pow(mode.wave_number * si::c0 / (two_pi * hertz), 2);
    return mode.family == "TM" ? ModeSample{permeability - square / own, own, {1}, {1}}
                               : ModeSample{permeability, own - square / permeability, {1}, {1}};
  }
};

/// The response of each pole, for a real and for an imaginary residue.
Eigen::MatrixXcd responses(const std::vector<Termination::Pole>& poles, const std::vector<double>& omegas) {
  Eigen::MatrixXcd table(std::ssize(omegas), 2 * std::ssize(poles));
  for (Eigen::Index i = 0; i < table.size() / 2; ++i) {
    const Eigen::Index row = i % table.rows(), pole = i / table.rows();
    const auto [real, imaginary] = poles[pole].responses(omegas[row]);
    table.row(row).segment<2>(2 * pole) << real, -imaginary;
  }
  return table;
}

std::vector<Termination::Pole> poles_for(const UniformLine& line, double resistance,
                                         const std::optional<Band>& band) {
  const double wave_number = line.mode.wave_number;
  if (wave_number == 0 && (!line.medium.carries_currents() || !band)) return {};
  const double cutoff =
      two_pi * line.cutoff_for(wave_number, band ? band->centre() : wave_number * si::c0 / two_pi);
  const double highest = std::max(band ? two_pi * band->high : 3 * cutoff, 2 * cutoff);
  const double gap = std::max(band ? two_pi * band->low - cutoff : cutoff / 10, highest / 100);

  std::vector<Termination::Pole> poles;
  const double slowest = gap / 20, fastest = 1.5 * highest;
  for (const double decay :
       geometric(slowest, fastest, 2 + static_cast<int>(std::log(fastest / slowest) / std::log(1.6)))) {
    poles.push_back({decay, cutoff, {1, 0}});
  }

  std::vector<double> omegas = geometric(gap, highest - cutoff, 200);
  for (double& omega : omegas) omega += cutoff;
  const auto in_band = std::ssize(omegas);
  for (const double omega : around(cutoff, gap / 100, 100 * highest, 300)) omegas.push_back(omega);
  Eigen::VectorXcd wanted(std::ssize(omegas));
  for (Eigen::Index i = 0; i < wanted.size(); ++i) {
    const Complex z = line.impedance(Complex(i < in_band ? 0 : gap / 50, omegas[i]));
    wanted[i] = (z - resistance) / (z + resistance);
  }

  const Eigen::MatrixXcd fitted = responses(poles, omegas);
  const Eigen::MatrixXcd everywhere = responses(poles, around(cutoff, gap / 1000, 100 * highest, 4000));
  Eigen::VectorXd residues;
  double largest = 0;
  for (const double weight : geometric(1e-4, 1, 14)) {
    Eigen::VectorXd weights = Eigen::VectorXd::Constant(wanted.size(), weight);
    weights.head(in_band).setOnes();
    Eigen::MatrixXd rows(2 * wanted.size(), fitted.cols());
    rows << weights.asDiagonal() * fitted.real(), weights.asDiagonal() * fitted.imag();
    Eigen::VectorXd values(rows.rows());
    values << weights.cwiseProduct(wanted.real()), weights.cwiseProduct(wanted.imag());
    residues = rows.completeOrthogonalDecomposition().solve(values);
    largest = (everywhere * residues).cwiseAbs().maxCoeff() * (1 + 1e-4);
    if (largest <= 1) break;
  }
  residues /= std::max(largest, 1.0);
  for (Eigen::Index i = 0; i < std::ssize(poles); ++i) {
    poles[i].residues = {{residues[2 * i], residues[2 * i + 1]}};
  }
  return poles;
}

}  // namespace

PortModel first_format_port(const PortSettings& settings, const dg::Surface& surface,
                            const std::optional<Band>& band, const dg::Discretisation& space) {
  const PortFaces faces(surface, space);
  const auto modes = [&] { return ScalarModes(settings, surface, faces, space.scheme.order); };
  if (settings.is_lumped()) {
    const Field one_volt =
        settings.direction ? faces.uniform(*settings.direction, std::nullopt) : modes().between_conductors();
    return resistive_port({faces.on_affine(PortFaces::scaled(1 / faces.square_of(one_volt), one_volt))},
                          settings.resistance);
  }

  const auto [first, second] = modes().lowest_two();
  const UniformLine line{surface.medium().value(), first};
  const double square = faces.square_of(first.field);
  PortModel model = resistive_port({faces.on_affine(PortFaces::scaled(1 / std::sqrt(square), first.field))},
                                   si::z0 * line.medium.impedance());
  model.termination.poles = poles_for(line, model.resistance, band);
  model.shape_factor = first.wave_number == 0 ? 1 / square : 1;
  const double highest = band ? band->high : 1 / space.scales.seconds();
  model.next_cutoff = line.cutoff_for(second.wave_number, band ? band->centre() : highest);
  model.modes = {{.name = first.family, .has_cutoff = first.wave_number > 0}};
  const double lowest = band && band->low > 0 ? band->low / 2 : highest / 1e4;
  tabulate(
      model.modes, 1, first_frequencies(lowest, highest),
      [&](double hertz, const auto& /*near*/) { return std::vector{line.sample(hertz)}; }, 1e-12);
  return model;
}

}  // namespace curlew::em
