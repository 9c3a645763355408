#include "particles/space_charge/disc.hpp"

#include <fmt/format.h>

#include <numeric>

#include "core/text.hpp"

namespace curlew::particles {
namespace {

/// The largest radius, up to `most`, that passes between the walls on the beam's straight way. It may be 0.
double clearance_of(const BunchShape& bunch, double most, const dg::Discretisation& space) {
  const mesh::Locator locator(space.part);
  const auto is_inside = [](const mesh::Locator::Found& found) { return found.is_in_the_mesh; };
  std::vector<Point> way = bunch.way_through(space.part.outline.bounds);
  const std::vector<mesh::Locator::Found> on_the_way = locator(way, space.ranks);
  way.resize(std::ranges::find_if_not(on_the_way, is_inside) - on_the_way.begin());
  // An end wall that is not square to the beam cuts any disc.
  const Point last = way.empty() ? Point{} : way.back();
  std::erase_if(way, [&](const Point& point) {
    return norm(point - last) < std::min(most / 4, norm(last - bunch.centre) / 2);
  });

  constexpr int directions = 12, halvings = 7;
  double low = 0, high = most;
  for (int round = 0; round < halvings; ++round) {
    const double radius = (low + high) / 2;
    std::vector<Point> rims;
    for (const Point& point : way) {
      for (int i = 0; i < directions; ++i) {
        const double angle = two_pi * i / directions;
        rims.push_back(point + std::hypot(radius, 2 * bunch.sigmas.x) * std::cos(angle) * bunch.axes[0] +
                       std::hypot(radius, 2 * bunch.sigmas.y) * std::sin(angle) * bunch.axes[1]);
      }
    }
    (std::ranges::all_of(locator(rims, space.ranks), is_inside) ? low : high) = radius;
  }
  return low;
}

void require_room(double wanted, double clearance, const BunchShape& bunch, const ParticleSettings& set) {
  constexpr double least_share = 0.6;
  if (clearance >= (set.radius ? 1 : least_share) * wanted) return;
  const std::string problem =
      set.radius ? R"(a disc of this "radius" does not pass between the walls. Make it smaller.)"
      : clearance > 0
          ? fmt::format(
                "this beam is narrower than the mesh resolves, and has too little room to be spread out. "
                "Along its way, use a mesh size of {} or less.",
                format_quantity(clearance / wanted * std::max(bunch.element_sizes.x, bunch.element_sizes.y),
                                "m"))
          : R"(this beam is narrower than the mesh resolves, and runs along a wall or a mirror plane, so it cannot be spread out. Mesh the whole model, or resolve the beam, or make it "one_way".)";
  throw parallel::SharedError(InputError(set.origin, problem).what(), ExitStatus::bad_input);
}

}  // namespace

Disc::Disc(double wanted, const BunchShape& bunch, const ParticleSettings& set,
           const dg::Discretisation& space)
    : radius(wanted), axes(bunch.axes) {
  const double clearance = clearance_of(bunch, 4 * wanted, space);
  require_room(wanted, clearance, bunch, set);
  radius = std::min(wanted, clearance);

  // A plain disc excites a pipe's modes and a cavity's between pipes as a point does, but is too weak for
  // those that end on a wall which it passes through. A sharpened one is damped more. Both errors are in
  // units of q² / 4π ε0.
  const double length = bunch.sigmas.z, wave_number = 2.405 / clearance;
  const double of_plain =
      4.5 / clearance * std::exp(-std::pow(wave_number * length, 2)) * std::pow(wave_number * radius, 2) / 10;
  const double ample = 1.25 * wanted,
               sharpened = std::min({ample, clearance, std::max(0.85 * length, 0.75 * clearance)});
  const Bounds& bounds = space.part.outline.bounds;
  const double of_sharpened = 4e-4 * std::abs(dot(bounds.max - bounds.min, axes[2])) /
                              (bunch.element_sizes.x * length) * std::pow(ample / sharpened, 8);
  is_sharpened = !set.radius && of_sharpened < of_plain;
  if (is_sharpened) radius = sharpened;

  // With fewer rings, the noise of the sampling heats a steady beam.
  constexpr double enough_points = 100'000, fewest_rings = 4, most_rings = 64;
  rings = static_cast<int>(
      std::clamp(std::ceil(enough_points / (ring_size * bunch.count)), fewest_rings, most_rings));
}

std::vector<Disc::Satellite> Disc::satellites_of(std::int64_t cloud) const {
  constexpr double first_step = 0.7548776662466927, second_step = 0.5698402909980532;
  const auto sequence = [](double step, std::int64_t index) {
    return std::fmod(0.5 + step * static_cast<double>(index), 1);
  };
  std::vector<double> squares(rings);
  for (int ring = 0; ring < rings; ++ring) {
    squares[ring] = 1 - std::pow(1 - (ring + sequence(first_step, cloud)) / rings, 0.25);
  }
  const double sum = std::reduce(squares.begin(), squares.end());
  const double slope =
      is_sharpened ? sum / std::transform_reduce(squares.begin(), squares.end(), squares.begin(), 0.0) : 0;
  std::vector<Satellite> all;
  for (int i = 0; i < rings * ring_size; ++i) {
    const int ring = i / ring_size;
    const double angle = two_pi / ring_size * (i + sequence(second_step, cloud * rings + ring));
    all.push_back(
        {radius * std::sqrt(squares[ring]) * (std::cos(angle) * axes[0] + std::sin(angle) * axes[1]),
         (1 - slope * squares[ring]) / (ring_size * (rings - slope * sum))});
  }
  return all;
}

}  // namespace curlew::particles
