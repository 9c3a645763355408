#include "monitors/resonance/axis_meter.hpp"

#include <fmt/format.h>

#include "core/text.hpp"

namespace curlew::monitors {
namespace {

constexpr int piece_count = 4000;

/// A crest counts if the field falls well below it on both sides, unless the axis ends first.
double flatness_of(const std::vector<double>& strengths) {
  constexpr double least_dip = 0.05;
  const double highest = std::ranges::max(strengths), dip = least_dip * highest;
  double lowest = highest, crest = 0, trough = 0;
  bool is_rising = true;
  for (const double own : strengths) {
    crest = std::max(crest, own);
    trough = std::min(trough, own);
    if (is_rising && own < crest - dip) {
      lowest = std::min(lowest, crest);
      is_rising = false;
      trough = own;
    } else if (!is_rising && own > trough + dip) {
      is_rising = true;
      crest = own;
    }
  }
  return highest > 0 ? (is_rising ? std::min(lowest, crest) : lowest) / highest : 0;
}

/// The directions, at right angles to each other, in which the mirror planes that hold the axis allow no
/// force.
std::vector<Point> forbidden_directions(const BeamAxis& axis, const std::vector<MirrorPlane>& mirrors) {
  const double length = norm(axis.to - axis.from), rounding = 1e-6;
  const Point along = 1 / length * (axis.to - axis.from);
  std::vector<Point> directions;
  const auto forbid = [&](Point way) {
    for (const Point& earlier : directions) way = way - dot(way, earlier) * earlier;
    if (norm(way) > 100 * rounding) directions.push_back(1 / norm(way) * way);
  };
  for (const auto& [side, is_electric] : mirrors) {
    if (std::hypot(side.height_of(axis.from), side.height_of(axis.to)) > rounding * length) continue;
    forbid(is_electric ? along : side.normal);
    if (is_electric) forbid(cross(side.normal, along));
  }
  return directions;
}

}  // namespace

AxisMeter::AxisMeter(const dg::Discretisation& space, BeamAxis axis, const dg::ModelSymmetry& symmetry)
    : space_(space), axis_(std::move(axis)), forbidden_(forbidden_directions(axis_, symmetry.mirrors)) {
  std::vector<Folding> foldings(piece_count);
  std::vector<Point> points(piece_count);
  for (int i = 0; i < piece_count; ++i) {
    foldings[i] = fold(axis_.from + (i + 0.5) / piece_count * (axis_.to - axis_.from), symmetry.mirrors);
    points[i] = foldings[i].point;
  }
  const std::vector<mesh::Locator::Found> found = mesh::Locator(space.part)(points, space.ranks);
  for (int i = 0; i < piece_count; ++i) {
    if (const auto& own = found[i].own) {
      pieces_.push_back({i, own->element, {space, {own->weights}}, foldings[i]});
    }
  }
  share_outside_ =
      static_cast<double>(std::ranges::count(found, false, &mesh::Locator::Found::is_in_the_mesh)) /
      piece_count;
  space.ranks.together([&] {
    if (constexpr double hopeless = 0.95; share_outside_ < hopeless) return;
    const Bounds& mesh = space.part.outline.bounds;
    throw InputError(
        axis_.origin,
        fmt::format(
            "this line lies outside the mesh, which goes from {} to {} m. Check its ends, and length_unit.",
            format_point(mesh.min), format_point(mesh.max)));
  });
}

AxisFigures AxisMeter::operator()(const dg::PhasorField& field, double hertz) const {
  const double length = norm(axis_.to - axis_.from), speed = axis_.beta * si::c0;
  const Point along = 1 / length * (axis_.to - axis_.from);
  std::array<Complex, 3> volts{};
  std::vector<double> strengths(piece_count);
  for (const Piece& piece : pieces_) {
    const double permeability =
        si::mu0 * space_.media.material(space_.part[piece.element].regions).permeability.mean();
    const auto force_of = [&](const std::vector<dg::ElementFields>& part) {
      const EH<double> q = piece.resampler(piece.element, part[piece.element.value()])[0];
      Point force =
          piece.folding.for_e * q.E + speed * permeability * cross(along, piece.folding.for_h() * q.H);
      for (const Point& way : forbidden_) force = force - dot(force, way) * way;
      return force;
    };
    const Point real = force_of(field.real), imaginary = force_of(field.imaginary);
    const Complex step = std::polar(
        length / piece_count, two_pi * hertz / speed * length * ((piece.number + 0.5) / piece_count - 0.5));
    for (int i = 0; i < 3; ++i) volts[i] += step * Complex(real[i], imaginary[i]);
    strengths[piece.number] = std::hypot(dot(real, along), dot(imaginary, along));
  }
  space_.ranks.sum(std::span(reinterpret_cast<double*>(volts.data()), 2 * volts.size()));
  space_.ranks.sum(strengths);
  const Complex voltage = along.x * volts[0] + along.y * volts[1] + along.z * volts[2];
  double across = 0;
  for (int i = 0; i < 3; ++i) across += std::norm(volts[i] - along[i] * voltage);
  return {voltage, std::sqrt(across), flatness_of(strengths)};
}

}  // namespace curlew::monitors
