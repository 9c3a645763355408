#include "particles/fields/saved_mode.hpp"

#include <fmt/format.h>

#include <complex>

#include "core/text.hpp"
#include "element/lattice.hpp"
#include "mesh/read/saved_fields.hpp"
#include "particles/fields/mode_cuts.hpp"
#include "particles/fields/shape_series.hpp"

namespace curlew::particles {
namespace {

double choose_frequency(const ModeSettings& settings) {
  if (lower_case(settings.file.extension().string()) != ".pvd") {
    throw InputError(settings.origin, R"(expected the .pvd file of a "resonances" or a "spectrum" monitor.)");
  }
  const std::vector<double> saved = mesh::frame_times(settings.file, settings.origin);
  if (saved[0] < 1) {
    throw InputError(
        settings.origin,
        R"(its frames are over time. Give the .pvd file of a "resonances" or a "spectrum" monitor.)");
  }
  const double wanted = settings.frequency.value_or(saved[0]);
  const double nearest = *std::min_element(saved.begin(), saved.end(), [&](double a, double b) {
    return std::abs(a - wanted) < std::abs(b - wanted);
  });
  constexpr double typing = 1e-3;
  if (settings.frequency ? std::abs(nearest - wanted) <= typing * wanted : saved.size() == 1) return nearest;
  std::vector<std::string> names;
  names.reserve(saved.size());
  for (const double frequency : saved) names.push_back(fmt::format("{:.6g}", frequency));
  if (constexpr std::size_t shown = 40; names.size() > shown) {
    names.resize(shown);
    names.emplace_back("higher");
  }
  throw InputError(settings.origin, fmt::format(R"(it has modes at {} Hz. Give one of them as "frequency".)",
                                                listed(names, "and")));
}

double energy_factor(const ModeSettings& settings, double frequency) {
  if (!settings.stored_energy) return 1;
  const double saved = mesh::find_frame({settings.file, frequency, settings.origin}).joules;
  if (saved > 0) return std::sqrt(*settings.stored_energy / saved);
  throw InputError(
      settings.origin,
      R"(this file does not state its energy. Save the mode with a "resonances" monitor, or give an "amplitude".)");
}

/// The factor that makes E peak at the given amplitude at time 0, with its largest component positive.
std::complex<double> normalising_factor(const ModeSettings& settings, const mesh::SavedFields& saved,
                                        std::span<const MirrorPlane> mirrors) {
  Point real{};
  Point imaginary{};
  if (settings.at) {
    const Folding folding = fold(*settings.at - settings.offset, mirrors);
    try {
      real = folding.for_e * saved.at(folding.point, folding.point, 0).E;
      imaginary = folding.for_e * saved.at(folding.point, folding.point, 1).E;
    } catch (const InputError&) {
      throw InputError(settings.origin,
                       fmt::format(R"("at" is {} m, outside this mode's mesh. Move it inside.)",
                                   format_point(*settings.at)));
    }
  }
  for (const mesh::SavedFields::Cell& cell : saved.cells()) {
    const std::size_t nodes = cell.fields.size() / 2;
    for (std::size_t node = 0; node < nodes && !settings.at; ++node) {
      const Point &a = cell.fields[node].E, &b = cell.fields[nodes + node].E;
      if (dot(a, a) + dot(b, b) > dot(real, real) + dot(imaginary, imaginary)) {
        std::tie(real, imaginary) = std::pair(a, b);
      }
    }
  }
  // This phase rotation puts the major axis of the polarisation ellipse into the real part.
  const double angle =
      std::arg(std::complex(dot(real, real) - dot(imaginary, imaginary), 2 * dot(real, imaginary))) / 2;
  const Point peak = std::cos(angle) * real + std::sin(angle) * imaginary;
  if (norm(peak) == 0) {
    throw InputError(settings.origin, R"(the mode has no E there, so it can have no "amplitude".)");
  }
  const double largest =
      std::max({peak.x, peak.y, peak.z}, [](double a, double b) { return std::abs(a) < std::abs(b); });
  return std::copysign(1 / norm(peak), largest) * settings.amplitude.value_or(1) * std::polar(1.0, -angle);
}

Bounds with_images(Bounds bounds, const std::vector<HalfSpace>& cuts) {
  for (const HalfSpace& cut : cuts) {
    const auto [min, max] = bounds;
    for (int corner = 0; corner < 8; ++corner) {
      bounds.include(cut.image_of({corner % 2 == 0 ? min.x : max.x, corner / 2 % 2 == 0 ? min.y : max.y,
                                   corner < 4 ? min.z : max.z}));
    }
  }
  return bounds;
}

}  // namespace

SavedMode load_mode(const ModeSettings& settings, Log& log) {
  SavedMode mode{
      .frequency = choose_frequency(settings), .offset = settings.offset, .origin = settings.origin};
  const mesh::SavedFields saved({settings.file, mode.frequency, settings.origin},
                                Bounds{{}, {}}.widened(Bounds::infinity), {"_real", "_imag"});
  mode.mirrors = mesh::find_frame({settings.file, mode.frequency, settings.origin}).mirrors;
  if (saved.cells().empty()) throw InputError(settings.origin, "it has no cells.");
  const std::complex<double> factor = settings.scale * std::polar(1.0, settings.phase) *
                                      (settings.amplitude ? normalising_factor(settings, saved, mode.mirrors)
                                                          : energy_factor(settings, mode.frequency));
  mode.order = saved.cells()[0].nodes.order();
  const element::Lattice& lattice = element::Lattice::of_order(mode.order);
  const Matrix matrix = element::bernstein_from(mode.order, lattice.points());
  const std::size_t nodes = lattice.points().size();

  int curved = 0;
  std::vector<Bounds> boxes;
  std::vector<double> sizes;
  for (const mesh::SavedFields::Cell& cell : saved.cells()) {
    if (cell.nodes.order() != mode.order) {
      throw InputError(settings.origin, "its cells differ in order. Give a monitor's own files.");
    }
    const element::Shape shape = cell.shape();
    mode.cells.push_back(
        {shape.corners()[0], inverse(edge_matrix(shape.corners())), cell.is_curved ? curved++ : -1});
    if (cell.is_curved) append_series(shape, lattice, matrix, mode.shapes);
    std::array<std::vector<Point>, 4> values;
    for (std::size_t node = 0; node < nodes; ++node) {
      const EH<double> now = factor.real() * cell.fields[node] - factor.imag() * cell.fields[nodes + node];
      const EH<double> later = -factor.imag() * cell.fields[node] - factor.real() * cell.fields[nodes + node];
      values[0].push_back(now.E);
      values[1].push_back(si::mu0 * now.H);
      values[2].push_back(later.E);
      values[3].push_back(si::mu0 * later.H);
    }
    append_series(values, matrix, mode.series);
    for (const Point& node : cell.nodes.nodes()) mode.bounds.include(node);
    boxes.push_back(shape.loose_bounds());
    sizes.push_back(std::cbrt(volume_of(shape.corners())));
  }
  mode.tree = BoxTree(boxes).branches();
  const FlatSides sides = find_flat_sides(saved.cells(), mode.mirrors);
  mode.cuts = sides.cuts;
  mode.walls = sides.walls;
  mode.surroundings = with_images(mode.tree.front().bounds, mode.cuts);
  const auto small = sizes.begin() + std::ssize(sizes) / 10;
  std::nth_element(sizes.begin(), small, sizes.end());
  mode.cell_size = *small;
  log.info(fmt::format("mode: {} on {}{}, from {}", format_quantity(mode.frequency, "Hz"),
                       counted(std::ssize(sizes), "cell", "cells"),
                       mode.mirrors.empty() ? "" : " and their mirror images", settings.file.string()));
  return mode;
}

}  // namespace curlew::particles
