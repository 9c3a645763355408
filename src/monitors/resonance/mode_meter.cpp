#include "monitors/resonance/mode_meter.hpp"

#include <fmt/format.h>

#include "core/constants.hpp"
#include "core/text.hpp"
#include "dg/access/resampler.hpp"
#include "dg/space/piola_map.hpp"
#include "element/reference_face.hpp"

namespace curlew::monitors {
namespace {

constexpr int axis_pieces = 4000;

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

/// A mode's fields at the quadrature points of a wall's face, from one side.
struct WallSide {
  std::vector<EH<double>> real, imaginary;
  double admittance;  // of the medium there, in S
};

/// The surface current that a perfect conductor would carry on one side, from the upwind flux. That is more
/// accurate than the element's own H. The normal points out of the side.
Vec3<Complex> shorted_current(const WallSide& side, std::size_t point, const Point& normal) {
  const auto current = [&](const EH<double>& q) {
    return cross(q.H, normal) + side.admittance * (q.E - dot(q.E, normal) * normal);
  };
  const Point real = current(side.real[point]), imaginary = current(side.imaginary[point]);
  return {{real.x, imaginary.x}, {real.y, imaginary.y}, {real.z, imaginary.z}};
}

/// At a point of a wall, seen from its first side.
struct WallLoad {
  double watts_per_area, squared_current;
};

/// For a wall with one E on all its sides, each of which gets an equal share of the heat.
WallLoad load_of(const std::vector<WallSide>& sides, std::size_t point, Point normal, Complex impedance) {
  Vec3<Complex> current{};
  double admittance = 0;
  for (const WallSide& side : sides) {
    current = current + shorted_current(side, point, normal);
    admittance += side.admittance;
    normal = -normal;
  }
  const double square = (std::norm(current.x) + std::norm(current.y) + std::norm(current.z)) /
                        std::norm(1.0 + impedance * admittance);
  return {impedance.real() * square / 2 / static_cast<double>(sides.size()), square};
}

/// For a sheet whose sides are coupled. The first impedances hold along `tangent`, and the second across it.
WallLoad load_of(const std::vector<WallSide>& sides, std::size_t point, const Point& normal, Point tangent,
                 const std::array<dg::SheetImpedance, 2>& impedances) {
  WallLoad load{};
  for (const auto& [even, odd] : impedances) {
    const auto drive_of = [&](const WallSide& side, const Point& outward) {
      const Vec3<Complex> current = shorted_current(side, point, outward);
      return (tangent.x * current.x + tangent.y * current.y + tangent.z * current.z) / side.admittance;
    };
    const Complex own = (even + odd) / 2.0, mutual = (even - odd) / 2.0;
    const Complex first = own + 1 / sides[0].admittance, second = own + 1 / sides[1].admittance;
    const Complex here = drive_of(sides[0], normal), there = drive_of(sides[1], -normal),
                  determinant = first * second - mutual * mutual;
    const Complex near = (second * here - mutual * there) / determinant,
                  far = (first * there - mutual * here) / determinant;
    load.watts_per_area += (even.real() * std::norm(near + far) + odd.real() * std::norm(near - far)) / 8;
    load.squared_current += std::norm(near);
    tangent = cross(normal, tangent);
  }
  return load;
}

/// Along a rim and across it, if the wall has a thickness. `metric` is that of its widening.
std::optional<std::array<dg::SheetImpedance, 2>> sheet_impedances(
    const dg::Boundary& wall, double hertz, const std::optional<dg::SheetRims::Rim>& rim,
    const dg::PiolaMap::FaceMetric& metric) {
  if (!wall.sheet_impedance) return std::nullopt;
  const dg::SheetImpedance across = wall.sheet_impedance(hertz, {}),
                           along = rim ? wall.sheet_impedance(hertz, rim->face) : across;
  return std::array<dg::SheetImpedance, 2>{
      {{metric.aa * along.even, metric.aa * along.odd}, {metric.bb * across.even, metric.bb * across.odd}}};
}

}  // namespace

struct ModeMeter::VolumeSums {
  double electric, magnetic;  // ignoring dispersion, so that they are equal in a resonance
  double energy, heat;
  double e_squared_real, e_squared_imaginary;
  Point e_real, e_imaginary;

  std::span<double> numbers() { return {&electric, sizeof(VolumeSums) / sizeof(double)}; }
};

ModeMeter::ModeMeter(const dg::Discretisation& space, std::optional<BeamAxis> axis,
                     dg::ModelSymmetry symmetry)
    : space_(space), axis_(std::move(axis)), symmetry_(std::move(symmetry)), rims_(space) {
  if (!axis_) return;
  std::vector<Point> points(axis_pieces);
  for (int i = 0; i < axis_pieces; ++i) {
    const Point piece = 1.0 / axis_pieces * (axis_->to - axis_->from);
    const Folding folding = fold(axis_->from + (i + 0.5) * piece, symmetry_.mirrors);
    points[i] = folding.point;
    pieces_.push_back(transposed(folding.for_e) * piece);
  }
  on_axis_ = mesh::Locator(space.part)(points, space.ranks);
  const auto outside = std::ranges::count(on_axis_, false, &mesh::Locator::Found::is_in_the_mesh);
  share_outside_ = static_cast<double>(outside) / axis_pieces;
  space.ranks.together([&] {
    if (constexpr double hopeless = 0.95; share_outside_ < hopeless) return;
    const Bounds& mesh = space.part.outline.bounds;
    throw InputError(
        axis_->origin,
        fmt::format(
            "this line lies outside the mesh, which goes from {} to {} m. Check its ends, and length_unit.",
            format_point(mesh.min), format_point(mesh.max)));
  });
}

ModeMeter::VolumeSums ModeMeter::sum_over_volume(const ModeField& field, double hertz) const {
  const element::Quadrature& rule = space_.element.quadrature();
  const dg::Resampler at_points(space_, rule.points);
  std::vector<VolumeSums> of_elements(space_.part.size());
#pragma omp parallel for
  for (int index = 0; index < space_.part.size(); ++index) {
    const mesh::PartElement& element = space_.part.elements[index];
    const dg::Material& material = space_.media.material(element.regions);
    if (!material.is_physical()) continue;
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
      sums = {sums.electric + quick + susceptibility.real() * per_unit,
              sums.magnetic + magnetic,
              sums.energy + quick + dispersion * per_unit + magnetic,
              sums.heat - 2 * two_pi * hertz * susceptibility.imag() * per_unit,
              sums.e_squared_real + volume * (dot(a, a) - dot(b, b)),
              sums.e_squared_imaginary + volume * 2 * dot(a, b),
              sums.e_real + volume * a,
              sums.e_imaginary + volume * b};
    }
  }

  VolumeSums all{};
  for (VolumeSums& own : of_elements) {
    std::ranges::transform(own.numbers(), all.numbers(), all.numbers().begin(), std::plus());
  }
  space_.ranks.sum(all.numbers());
  return all;
}

void ModeMeter::sum_over_walls(const ModeField& field, double hertz, ModeFigures& figures) const {
  const element::FaceQuadrature rule(space_.scheme.order + 1);
  std::array<std::vector<Barycentric>, faces_per_element> points;
  std::vector<dg::Resampler> on_faces;
  for (int face = 0; face < faces_per_element; ++face) {
    for (const element::FacePoint& point : rule.points) points[face].push_back(element::on_face(face, point));
    on_faces.emplace_back(space_, points[face]);
  }

  const dg::Media& media = space_.media;
  const auto side_of = [&](const mesh::LocalFace& side) {
    const int element = side.element.value();
    return WallSide{on_faces[side.face].in_the_mesh(side.element, field.real[element]),
                    on_faces[side.face].in_the_mesh(side.element, field.imaginary[element]),
                    1 / (si::z0 * media.impedance(space_.part[side.element]))};
  };
  double watts = 0, e_squared = 0, h_squared = 0;
  for (const auto& [element, face] :
       faces_where(space_.part, [&](const mesh::PartElement&own, const mesh::FaceNeighbour&neighbour) {
         return media.material(own.regions).is_physical() &&
                (media.wall_is(&dg::Boundary::is_conductor, neighbour) ||
                 media.wall_is(&dg::Boundary::is_lossy, neighbour));
       })) {
    const mesh::PartElement& own = space_.part[element];
    const dg::Boundary& wall = *media.wall(own.faces[face]);
    if (wall.is_symmetry_plane) continue;
    const Complex impedance = wall.is_lossy() ? wall.surface_impedance(hertz) : 0;
    std::vector<WallSide> sides{side_of({element, face})};
    if (wall.joins_its_sides() && own.faces[face].kind == mesh::FaceNeighbour::Kind::own_element) {
      sides.push_back(side_of(space_.part.other_side({element, face})));
    }
    const mesh::Triangle triangle = space_.part.triangle({element, face});
    const std::optional<dg::SheetRims::Rim> rim = rims_.of(triangle);
    const Point along = rim ? rim->along : triangle.tangents()[0];
    const auto widening = dg::PiolaMap{Tensor::identity()}
                              .widened(own.factors, triangle.normal())
                              .face_metric(along, cross(triangle.normal(), along));
    const auto sheet = sides.size() == 2 ? sheet_impedances(wall, hertz, rim, widening) : std::nullopt;
    for (std::size_t i = 0; i < rule.points.size(); ++i) {
      const Tensor bend = space_.part.shape(own).deformation(points[face][i]);
      const Point area = dg::PiolaMap{bend}.true_area(triangle.area_vector());
      const Point normal = 1 / norm(area) * area, tangent = bend * along;
      const WallLoad load = sheet ? load_of(sides, i, normal, 1 / norm(tangent) * tangent, *sheet)
                                  : load_of(sides, i, normal, impedance);
      watts += rule.weights[i] * norm(area) * load.watts_per_area;
      if (!wall.is_conductor) continue;
      h_squared = std::max(h_squared, load.squared_current);
      e_squared = std::max(e_squared, std::pow(dot(sides[0].real[i].E, normal), 2) +
                                          std::pow(dot(sides[0].imaginary[i].E, normal), 2));
    }
  }
  figures.wall_power = symmetry_.copies * space_.ranks.sum(watts);
  figures.peak_e = std::sqrt(space_.ranks.max(e_squared));
  figures.peak_h = std::sqrt(space_.ranks.max(h_squared));
}

Complex ModeMeter::voltage_of(const ModeField& field, double hertz) const {
  const Point piece = 1.0 / axis_pieces * (axis_->to - axis_->from);
  Complex volts = 0;
  for (int i = 0; i < axis_pieces; ++i) {
    if (!on_axis_[i].own) continue;
    const auto [element, weights] = *on_axis_[i].own;
    const dg::Resampler there(space_, {weights});
    const Complex gain(dot(there(element, field.real[element.value()])[0].E, pieces_[i]),
                       dot(there(element, field.imaginary[element.value()])[0].E, pieces_[i]));
    volts += gain * std::polar(1.0, two_pi * hertz / si::c0 * norm(piece) * (i + 0.5 - axis_pieces / 2.0));
  }
  return {space_.ranks.sum(volts.real()), space_.ranks.sum(volts.imag())};
}

std::optional<ModeFigures> ModeMeter::normalise(ModeField& field, double hertz) const {
  const VolumeSums sums = sum_over_volume(field, hertz);
  const double allowed = space_.media.is_open() ? 0.5 : 0.05;
  if (!(std::abs(sums.electric - sums.magnetic) < allowed * sums.energy)) return std::nullopt;

  Complex factor = std::polar(1 / std::sqrt(symmetry_.copies * sums.energy),
                              -std::atan2(sums.e_squared_imaginary, sums.e_squared_real) / 2);
  const Complex volts = axis_ ? factor * voltage_of(field, hertz) : Complex(NAN);
  const Point mean = factor.real() * sums.e_real - factor.imag() * sums.e_imaginary;
  const double forwards = axis_ ? volts.real() + volts.imag()
                                : std::max({mean.x, mean.y, mean.z},
                                           [](double a, double b) { return std::abs(a) < std::abs(b); });
  if (forwards < 0) factor = -factor;
  field.multiply(factor);

  ModeFigures figures{.medium_power = sums.heat / sums.energy, .voltage = std::abs(volts)};
  sum_over_walls(field, hertz, figures);
  return figures;
}

}  // namespace curlew::monitors
