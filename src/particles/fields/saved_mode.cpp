#include "particles/fields/saved_mode.hpp"

#include <fmt/format.h>

#include <complex>
#include <map>

#include "core/text.hpp"
#include "element/lattice.hpp"
#include "mesh/read/saved_fields.hpp"
#include "particles/fields/shape_series.hpp"

namespace curlew::particles {
namespace {

using Cell = mesh::SavedFields::Cell;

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
  const double nearest = std::ranges::min(saved, {}, [&](double each) { return std::abs(each - wanted); });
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

double energy_factor(const ModeSettings& settings, double saved_joules) {
  if (!settings.stored_energy) return 1;
  if (saved_joules > 0) return std::sqrt(*settings.stored_energy / saved_joules);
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
  for (const Cell& cell : saved.cells()) {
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
  const double largest = std::ranges::max({peak.x, peak.y, peak.z}, {}, [](double a) { return std::abs(a); });
  return std::copysign(1 / norm(peak), largest) * settings.amplitude.value_or(1) * std::polar(1.0, -angle);
}

/// The boundary faces in one plane, with the integrals of the squared tangential fields over them.
struct Side {
  HalfSpace kept;
  double area = 0, e_squared = 0, h_squared = 0;  // H is scaled by Z0
};

struct CellFace {
  const Cell* cell;
  int face;
};

/// Saved cells share no points, so faces are matched by their corners' coordinates.
auto outer_faces(const std::vector<Cell>& cells, double slack) {
  using Key = std::array<std::array<std::int64_t, 3>, 3>;
  std::map<Key, CellFace> unmatched;
  for (const Cell& cell : cells) {
    for (int face = 0; face < faces_per_element; ++face) {
      Key key{};
      for (int i = 0; i < 3; ++i) {
        const Point corner = 1 / slack * cell.nodes.corners()[(face + 1 + i) % 4];
        key[i] = {std::llround(corner.x), std::llround(corner.y), std::llround(corner.z)};
      }
      std::sort(key.begin(), key.end());
      if (unmatched.erase(key) == 0) unmatched[key] = {&cell, face};
    }
  }
  return unmatched;
}

/// Nodal means stand in for the integrals, since only rough sizes matter.
void add_face(const Cell& cell, int face, Side& side) {
  const Corners corners = cell.nodes.corners();
  const double area = norm(edges_of(corners).scaled_gradient(face)) / 2;
  const std::vector<Barycentric>& points = element::Lattice::of_order(cell.nodes.order()).points();
  const auto along = [&](const Point& v) { return std::pow(norm(cross(side.kept.normal, v)), 2); };
  const double share = 2 * area / ((cell.nodes.order() + 1) * (cell.nodes.order() + 2));
  for (std::size_t i = 0; i < cell.fields.size(); ++i) {
    if (std::abs(points[i % points.size()][face]) > 1e-9) continue;
    side.e_squared += share * along(cell.fields[i].E);
    side.h_squared += share * along(si::z0 * cell.fields[i].H);
  }
  side.area += area;
}

auto sides_of(const std::vector<Cell>& cells, double slack) {
  std::map<std::array<std::int64_t, 4>, Side> by_plane;
  for (const auto& unmatched : outer_faces(cells, slack)) {
    const auto [cell, face] = unmatched.second;
    const Corners corners = cell->nodes.corners();
    const Point outward = outward_normal(corners, face);
    const Point normal = -1 / norm(outward) * outward;
    const HalfSpace kept{normal, dot(normal, corners[(face + 1) % 4])};
    Barycentric middle{1.0 / 3, 1.0 / 3, 1.0 / 3, 1.0 / 3};
    middle[face] = 0;
    if (std::abs(kept.height_of(cell->shape().position(middle))) > slack) continue;  // it is curved
    constexpr double fine = 1e4;
    const std::array<std::int64_t, 4> key{std::llround(fine * normal.x), std::llround(fine * normal.y),
                                          std::llround(fine * normal.z),
                                          std::llround(kept.level / (100 * slack))};
    add_face(*cell, face, by_plane.try_emplace(key, Side{kept}).first->second);
  }
  return by_plane;
}

double mean_e_squared(const std::vector<Cell>& cells) {
  double integral = 0, volume = 0;
  for (const Cell& cell : cells) {
    const double own = volume_of(cell.nodes.corners());
    for (const EH<double>& node : cell.fields) {
      integral += own / static_cast<double>(cell.nodes.nodes().size()) * dot(node.E, node.E);
    }
    volume += own;
  }
  return integral / volume;
}

/// Finds the planes that bound a mode's mesh, other than its symmetry planes. It tells cuts from walls by the
/// field: a strong tangential E shows that a side is not metal.
void find_flat_sides(const std::vector<Cell>& cells, SavedMode& mode) {
  Bounds bounds;
  for (const Cell& cell : cells) {
    for (const Point& corner : cell.nodes.corners()) bounds.include(corner);
  }
  const double slack = 1e-6 * bounds.longest_side();
  // A side with a weaker field than this, such as the end of a beam pipe, is not a cut.
  const double noticeable = 0.05 * 0.05 * mean_e_squared(cells);

  const auto all = sides_of(cells, slack);
  double whole_area = 0;
  for (const auto& [plane, side] : all) whole_area += side.area;

  for (const auto& entry : all) {
    const Side& side = entry.second;
    const bool is_cut = side.e_squared > noticeable * side.area && 4 * side.e_squared > side.h_squared;
    // Skip small sides: they are facets of a round wall, not symmetry planes.
    if (!is_cut && side.area < whole_area / 50) continue;
    const auto is_this_plane = [&](const MirrorPlane& mirror) {
      return norm(mirror.kept.normal - side.kept.normal) < 1e-3;
    };
    const auto is_on_its_side = [&](const Cell& cell) {
      return std::ranges::all_of(cell.nodes.corners(), [&](const Point& corner) {
        return side.kept.height_of(corner) > -100 * slack;
      });
    };
    if (std::ranges::none_of(mode.mirrors, is_this_plane) && std::ranges::all_of(cells, is_on_its_side)) {
      (is_cut ? mode.cuts : mode.walls).push_back(side.kept);
    }
  }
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
  const auto frame = mesh::find_frame({settings.file, mode.frequency, settings.origin});
  mode.mirrors = frame.mirrors;
  if (saved.cells().empty()) throw InputError(settings.origin, "it has no cells.");
  const std::complex<double> factor = settings.scale * std::polar(1.0, settings.phase) *
                                      (settings.amplitude ? normalising_factor(settings, saved, mode.mirrors)
                                                          : energy_factor(settings, frame.joules));
  mode.order = saved.cells()[0].nodes.order();
  const element::Lattice& lattice = element::Lattice::of_order(mode.order);
  const Matrix matrix = element::bernstein_from(mode.order, lattice.points());
  const std::size_t nodes = lattice.points().size();

  int curved = 0;
  std::vector<Bounds> boxes;
  std::vector<double> sizes;
  for (const Cell& cell : saved.cells()) {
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
  find_flat_sides(saved.cells(), mode);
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
