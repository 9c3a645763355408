#include "simulation/model/propagation.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "core/constants.hpp"

namespace curlew::simulation {
namespace {

/// The complex refractive index along the medium's slowest axis.
Complex index_of(const dg::Material& material, double hertz) {
  return std::sqrt((material.permittivity.most() + material.susceptibility(hertz)) *
                   material.permeability.most());
}

/// The bounding box of a material's elements on all ranks. Empty if it has none.
std::optional<Bounds> bounds_of(int material, const dg::Discretisation& space) {
  Bounds own;
  for (const int element : space.elements_of_material(material)) {
    for (const Point& corner : space.part.elements[element].corners) own.include(corner);
  }
  Bounds all;
  for (const Bounds& part : space.ranks.all_gather(own)) {
    if (part.min.x > part.max.x) continue;
    all.include(part.min);
    all.include(part.max);
  }
  return all.min.x > all.max.x ? std::nullopt : std::optional(all);
}

/// The largest group index, d(n f) / df, in the band, and at least the phase index at its centre.
double group_index(const dg::Material& material, const Band& band) {
  // A wave that a medium damps does not cross it, so only the real part of the permittivity counts.
  const double permittivity =
      material.permittivity.most() + std::max(0.0, material.susceptibility(band.centre()).real());
  double slowest = std::max(1.0, std::sqrt(permittivity * material.permeability.most()));

  // Wide differences pass over a narrow line, which rings like a resonance and delays no pulse.
  constexpr int intervals = 8;
  constexpr double most_damping = 0.1;
  const auto travels = [](Complex index) { return std::abs(index.imag()) < most_damping * index.real(); };
  for (int i = band.low > 0 ? 0 : 1; material.is_dispersive() && band.low < band.high && i < intervals; ++i) {
    const double low = std::lerp(band.low, band.high, 1.0 * i / intervals);
    const double high = std::lerp(band.low, band.high, (i + 1.0) / intervals);
    const Complex at_low = index_of(material, low), at_high = index_of(material, high);
    if (!travels(at_low) || !travels(at_high)) continue;
    slowest = std::max(slowest, (at_high.real() * high - at_low.real() * low) / (high - low));
  }
  return slowest;
}

/// How many times slower than in its medium a port's mode travels, at the lowest frequency that is judged.
double slowing_in(const em::PortLine& line, const Band& band) {
  const double lowest = std::max(band.low, line.lowest_useful_frequency());
  const double cutoff = line.cutoff();
  if (!(cutoff > 0) || lowest > band.high) return 1;
  // Rounding hides the cutoff's last digits, so that a run that resumes on other ranks plans the same end.
  constexpr double rungs = 32;
  return std::ceil(rungs / std::sqrt(1 - std::pow(cutoff / lowest, 2))) / rungs;
}

bool radiates_through(const mesh::FaceNeighbour& neighbour, const dg::Media& media) {
  if (media.wall(neighbour) != nullptr) return media.wall_is(&dg::Boundary::is_open, neighbour);
  return neighbour.kind != mesh::FaceNeighbour::Kind::nothing &&
         !media.material(neighbour.regions).is_physical();
}

/// The faces through which waves leave for a PML or an absorbing wall.
struct Outlets {
  std::array<bool, 3> along_axis{};
  std::vector<int> materials;  ///< of the elements before them

  explicit Outlets(const dg::Discretisation& space) {
    std::vector<std::int64_t> counts(3 + space.media.materials().size());
    for (const mesh::PartElement& element : space.part.elements) {
      if (!space.media.material(element.regions).is_physical()) continue;
      for (int face = 0; face < faces_per_element; ++face) {
        if (!radiates_through(element.faces[face], space.media)) continue;
        const Point normal = outward_normal(element.corners, face);
        for (int axis = 0; axis < 3; ++axis) counts[axis] += std::abs(normal[axis]) > 0.5 ? 1 : 0;
        ++counts[3 + space.media.material_number(element.regions)];
      }
    }
    space.ranks.sum(counts);
    for (int axis = 0; axis < 3; ++axis) along_axis[axis] = counts[axis] > 0;
    for (int number = 0; number + 3 < std::ssize(counts); ++number) {
      if (counts[3 + number] > 0) materials.push_back(number);
    }
  }
};

/// Narrows `gap`, which contains the band, to the cutoffs  hypot(m first, n second).  `second` may be
/// infinite.
void narrow_to_cutoffs(double first, double second, const Band& band, Band& gap) {
  constexpr int most_orders = 1000;
  for (int n = 0; n < most_orders; ++n) {
    const double across = n > 0 ? n * second : 0;
    if (across >= gap.high) return;
    const auto order_at = [&](double hertz) {
      return std::sqrt(std::max(0.0, hertz * hertz - across * across)) / first;
    };
    if (across < band.low) {
      gap.low = std::max(gap.low, std::hypot(std::floor(order_at(band.low)) * first, across));
    }
    gap.high = std::min(gap.high, std::hypot(std::ceil(order_at(band.high)) * first, across));
  }
}

/// The cutoffs nearest to the band, below and above it, of a model that is open along some axes and has walls
/// or periodic pairs along the others. They are those of a rectangular guide that fills the bounding box.
std::vector<double> cutoffs_of_open_ends(const dg::Discretisation& space, const Band& band) {
  const Outlets outlets(space);
  const Bounds& bounds = space.part.outline.bounds;
  Band gap{0, INFINITY};
  for (const int number : outlets.materials) {
    const double index = index_of(space.media.materials()[number].material, band.centre()).real();
    std::vector<double> lowest;  // the first cutoff across each closed axis
    for (int axis = 0; axis < 3 && index > 0; ++axis) {
      if (outlets.along_axis[axis]) continue;
      lowest.push_back(si::c0 / (2 * index * (bounds.max[axis] - bounds.min[axis])));
    }
    if (!lowest.empty()) narrow_to_cutoffs(lowest[0], lowest.size() > 1 ? lowest[1] : INFINITY, band, gap);
  }
  std::vector<double> cutoffs;
  if (gap.low > 0) cutoffs.push_back(gap.low);
  if (std::isfinite(gap.high)) cutoffs.push_back(gap.high);
  return cutoffs;
}

}  // namespace

double transit_time(const dg::Discretisation& space, std::span<const em::Port> ports, const Band& band) {
  const Bounds& whole = space.part.outline.bounds;
  double slowest = 1;
  double path = norm(whole.max - whole.min);
  for (int number = 0; number < std::ssize(space.media.materials()); ++number) {
    const std::optional<Bounds> bounds = bounds_of(number, space);
    if (!bounds) continue;
    const double index = group_index(space.media.materials()[number].material, band);
    slowest = std::max(slowest, index);
    path += (index - 1) * norm(bounds->max - bounds->min);
  }
  double slowing = 1;
  for (const em::Port& port : ports) {
    for (const em::PortLine& line : port.lines()) {
      slowing = std::max(slowing, line.is_listed() ? slowing_in(line, band) : 1);
    }
  }
  // In tilted time, a wave that runs against the tilt is slower.
  slowing *= 1 + norm(space.scheme.tilt);
  return slowing * std::min(path, slowest * norm(whole.max - whole.min)) / si::c0;
}

ModeDensity::ModeDensity(const dg::Discretisation& space, double hertz) {
  const Outlets outlets(space);
  const bool is_closed = outlets.materials.empty();
  double outside = 0;  // the index that a medium must exceed to trap waves
  for (const int number : outlets.materials) {
    const double index = index_of(space.media.materials()[number].material, hertz).real();
    outside = outside > 0 ? std::min(outside, index) : index;
  }
  const Point sides = space.part.outline.bounds.max - space.part.outline.bounds.min;
  const double thickness = std::min({sides.x, sides.y, sides.z});

  for (int number = 0; number < std::ssize(space.media.materials()); ++number) {
    const dg::Material& material = space.media.materials()[number].material;
    const Complex index = index_of(material, hertz);
    constexpr double most_damping = 0.05, least_contrast = 1.2;
    const bool rings = material.is_physical() && std::abs(index.imag()) < most_damping * index.real();
    if (!rings || index.real() < least_contrast * outside) continue;
    double volume = 0;
    for (const int element : space.elements_of_material(number)) {
      volume += volume_of(space.part.elements[element].corners);
    }
    volume = space.ranks.sum(volume);
    const double slowness = index.real() / si::c0;
    per_cubed_hertz_ += 8 * std::numbers::pi / 3 * volume * std::pow(slowness, 3);
    if (is_closed) per_squared_hertz_ += std::numbers::pi * volume / thickness * slowness * slowness;
  }
}

double ModeDensity::modes_in(const Band& band) const {
  const auto modes_below = [&](double hertz) {
    return hertz * hertz * std::max(per_cubed_hertz_ * hertz, per_squared_hertz_);
  };
  return modes_below(band.high) - modes_below(band.low);
}

std::vector<Cutoff> cutoffs_of(const dg::Discretisation& space, std::span<const em::Port> ports,
                               const Band& band) {
  std::vector<Cutoff> cutoffs;
  for (int number = 1; const em::Port& port : ports) {
    double highest = 0;
    for (const em::PortLine& line : port.lines()) {
      // In a round or square guide, the second mode is the first one's other polarisation.
      if (constexpr double alike = 1.01; line.cutoff() <= alike * highest) continue;
      highest = line.cutoff();
      cutoffs.push_back(&line == port.lines().data()
                            ? Cutoff{highest, true, "a port's cutoff", number, line.lowest_useful_frequency()}
                            : Cutoff{highest, false, "the cutoff of a port's higher mode"});
    }
    if (std::isfinite(port.model().next_cutoff)) {
      cutoffs.push_back({port.model().next_cutoff, false, "a port's next mode"});
    }
    ++number;
  }
  // The second search finds the lowest one within the band.
  for (const Band& around : {band, Band{band.low, band.low}}) {
    for (const double hertz : cutoffs_of_open_ends(space, around)) {
      if (around == band || band.contains(hertz)) {
        cutoffs.push_back({hertz, false, "a cutoff between the model's sides"});
      }
    }
  }
  return cutoffs;
}

}  // namespace curlew::simulation
