// Places where an applied field is not known: the cells of a map that lack a node, and what lies beyond the
// cut of a mode. The field is NaN there, so a track stops at the edge.
#include <fmt/format.h>

#include "core/text.hpp"
#include "particles/fields/applied_fields.hpp"

namespace curlew::particles {
namespace {

/// The range [first, end) of the nodes of the cells that hold `place`, or nearly do.
std::pair<std::size_t, std::size_t> nodes_around(const std::vector<double>& nodes, double place) {
  if (nodes.size() == 1) return {0, 1};
  std::size_t first = nodes.size(), end = 0;
  for (std::size_t i = 0; i + 1 < nodes.size(); ++i) {
    const double slack = 0.02 * (nodes[i + 1] - nodes[i]);
    if (!(place >= nodes[i] - slack && place <= nodes[i + 1] + slack)) continue;
    first = std::min(first, i);
    end = i + 2;
  }
  return {first, end};
}

/// The nearest missing node of the cells at a point, in the map's own coordinates.
std::optional<Point> missing_node_at(const FieldMap& map, const Point& point) {
  Point place = transposed(map.rotation) * (point - map.offset);
  if (map.is_cylindrical) place = {std::hypot(place.x, place.y), 0, place.z};
  const auto& [xs, ys, zs] = map.grid.axes;
  const auto x = nodes_around(xs, place.x), y = nodes_around(ys, place.y), z = nodes_around(zs, place.z);
  std::optional<Point> nearest;
  for (std::size_t i = x.first; i < x.second; ++i) {
    for (std::size_t j = y.first; j < y.second; ++j) {
      for (std::size_t k = z.first; k < z.second; ++k) {
        const Point node{xs[i], ys[j], zs[k]};
        const bool is_missing = std::isnan(map.grid.values[(i * ys.size() + j) * zs.size() + k].x);
        if (is_missing && (!nearest || norm(node - place) < norm(*nearest - place))) nearest = node;
      }
    }
  }
  return nearest;
}

bool is_at_a_cut(const SavedMode& mode, const Point& point) {
  const Point place = fold(point - mode.offset, mode.mirrors).point;
  const double slack = 0.02 * mode.cell_size;
  return mode.surroundings.widened(slack).contains(place) &&
         std::ranges::any_of(mode.cuts, [&](const HalfSpace& cut) { return cut.height_of(place) < slack; });
}

}  // namespace

void refuse_a_gap_at(const AppliedFields& fields, const Point& point, std::string_view who) {
  for (const FieldMap& map : fields.maps) {
    const Point local = transposed(map.rotation) * (point - map.offset);
    if (map.expanded_to && std::hypot(local.x, local.y) > *map.expanded_to &&
        local.z > map.grid.axes[2].front() - *map.expanded_to &&
        local.z < map.grid.axes[2].back() + *map.expanded_to) {
      throw InputError(
          map.origin,
          fmt::format(
              R"({} reaches {} m, and the field on the axis tells that only within {} of it. Give a map over r and z, or a larger "radius", or end the tracks with "inside" under [swim].)",
              who, format_point(point), format_quantity(*map.expanded_to, "m")));
    }
    const std::optional<Point> node = missing_node_at(map, point);
    if (!node) continue;
    throw InputError(
        map.origin,
        fmt::format(
            R"({} reaches {} m, where the field is not known: the map's node at {} m, in its own coordinates, is missing or NaN. Fill in such nodes, or end the tracks before them with "inside" or "planes" under [swim].)",
            who, format_point(point), format_point(*node)));
  }
  for (const SavedMode& mode : fields.modes) {
    if (!is_at_a_cut(mode, point)) continue;
    throw InputError(
        mode.origin,
        fmt::format(
            R"({} reaches {} m, beyond a cut of this mode: a side of its mesh that is no metal, and where the field has not died away. If that is a mirror plane, save the mode again with symmetry = true on its [[boundary]]. Otherwise keep the tracks within the mesh, with "inside" or "planes" under [swim].)",
            who, format_point(point)));
  }
}

}  // namespace curlew::particles
