#include "mesh/model/surroundings.hpp"

namespace curlew::mesh::model {
namespace {

Bounds moved_out(Bounds box, const Sides& sides, double distance) {
  for (int side = 0; side < side_count; ++side) {
    if (sides[side]) position_of(side, box) += outward_sign(side) * distance;
  }
  return box;
}

/// An endless part does not count on the sides through which it goes on.
Bounds bounds_of_parts(const std::vector<Piece>& pieces, const Purpose& purpose) {
  Bounds counted, all;
  for (const Piece& piece : pieces) {
    const Bounds& own = piece.survey.bounds;
    for (int side = 0; side < side_count; ++side) {
      const int axis = side / 2;
      for (Bounds* box : {&all, piece.part.endless[side] ? &all : &counted}) {
        box->min[axis] = std::min(box->min[axis], position_of(side, own));
        box->max[axis] = std::max(box->max[axis], position_of(side, own));
      }
    }
  }
  for (const std::vector<Point>* points : {&purpose.sources, &purpose.probes}) {
    for (const Point& point : *points) counted.include(point);
  }
  for (int side = 0; side < side_count; ++side) {
    if (std::isinf(position_of(side, counted))) position_of(side, counted) = position_of(side, all);
  }
  return counted;
}

/// Whether the piece is a wall without holes across the whole of this side.
bool is_ground(std::vector<Piece>::const_iterator piece, int side, const std::vector<Piece>& pieces,
               const Purpose& purpose, const Bounds& parts, const Sides& open) {
  const Part& part = piece->part;
  const double plane = position_of(side, parts);
  if (part.endless == Sides{} || !purpose.walls.has(part.name) ||
      position_of(side, piece->survey.bounds) != plane) {
    return false;
  }
  if (!open[side]) return true;
  for (int other = 0; other < side_count; ++other) {
    const bool reaches =
        outward_sign(other) * (position_of(other, piece->survey.bounds) - position_of(other, parts)) >= 0;
    if (other / 2 != side / 2 && (open[other] ? !part.endless[other] : !reaches)) return false;
  }
  const auto is_hole = [&](const Piece& later) {
    return later.part.is_solid == part.is_solid && !purpose.walls.has(later.part.name) &&
           position_of(part.is_solid ? side : side ^ 1, later.survey.bounds) == plane;
  };
  return (part.is_solid || !purpose.foils.has(part.name)) && std::none_of(piece + 1, pieces.end(), is_hole);
}

/// A port ends the mesh. Returns the sides that stay open.
Sides closed_at_ports(const ModelSettings& model, const Purpose& purpose) {
  Sides open = model.open;
  for (int side = 0; side < side_count; ++side) {
    open[side] = open[side] && !purpose.ports.has(side_names[side]);
  }
  if (open != Sides{}) return open;
  throw InputError(model.origin, R"(each open side is a port, which absorbs by itself. Leave out "open".)");
}

/// Nothing passes a ground, so there is no need for space behind it. Returns the sides that stay open.
Sides closed_behind_grounds(const std::vector<Piece>& pieces, const Purpose& purpose, const Bounds& parts,
                            const Sides& given) {
  Sides open = given;
  for (auto piece = pieces.begin(); piece != pieces.end(); ++piece) {
    bool is_any = false;
    for (int side = 0; side < side_count; ++side) {
      const Bounds& own = piece->survey.bounds;
      const bool is_along = piece->part.is_solid || own.min[side / 2] == own.max[side / 2];
      if (!is_along || !is_ground(piece, side, pieces, purpose, parts, given)) continue;
      open[side] = false;
      is_any = true;
    }
    const bool is_a_lit_layer =
        purpose.has_incident_wave && piece->part.is_solid && !purpose.walls.has(piece->part.name);
    if (is_any || is_a_lit_layer || piece->part.endless == Sides{} || !purpose.surfaces.has(huygens_name)) {
      continue;
    }
    throw InputError(
        piece->part.origin,
        fmt::format(
            "\"{}\" is endless, and a far field needs free space all round, or a metal "
            "ground with nothing behind it and no hole. Endless layers of media are possible only under a "
            "plane_wave source. Give it its real size.",
            excerpt(piece->part.name)));
  }
  return open;
}

}  // namespace

Surroundings::Surroundings(const ModelSettings& model, const Purpose& purpose, std::vector<Piece>& pieces)
    : parts(bounds_of_parts(pieces, model.is_open() ? purpose : Purpose{})) {
  if (std::isinf(parts.longest_side())) {
    throw InputError(model.origin, "the model is empty. Add a [[model.solid]].");
  }
  const Bounds uncut = parts;
  for (int side = 0; side < side_count; ++side) {
    if (!model.sides[side]) continue;
    position_of(side, parts) = *model.sides[side];
    whole = parts;
  }
  for (int axis = 0; axis < 3; ++axis) {
    const double extent = parts.max[axis] - parts.min[axis];
    if (extent > 0 || (extent == 0 && (model.open[2L * axis] || model.open[2L * axis + 1]))) continue;
    throw InputError(model.origin,
                     fmt::format(R"(nothing lies between the sides {} and {}. Check "sides" and "open".)",
                                 side_names[2L * axis], side_names[2L * axis + 1]));
  }
  const double size = parts.longest_side() > 0 ? parts.longest_side() : purpose.shortest_wavelength;
  scale = std::min(size, purpose.shortest_wavelength);
  for (const auto& [region, wavelength] : purpose.wavelengths) scale = std::min(scale, wavelength);

  if (!model.is_open()) {
    element_size = std::min(purpose.shortest_wavelength, 1.5 * size) / purpose.elements_per_wavelength;
    Sides uncut_sides{};
    std::ranges::transform(model.sides, uncut_sides.begin(), std::logical_not());
    if (whole) whole = moved_out(parts, uncut_sides, uncut.longest_side() / 4);
    return;
  }
  if (std::isinf(purpose.shortest_wavelength)) {
    throw InputError(model.origin,
                     "the open space is sized from the band, and no source or monitor has one. Give one.");
  }
  // Around a part that is far smaller than the wavelength, the near field sets the sizes.
  constexpr double largest_ratio = 12;
  element_size =
      std::min(purpose.shortest_wavelength, largest_ratio * size) / purpose.elements_per_wavelength;
  open_up(closed_behind_grounds(pieces, purpose, parts, closed_at_ports(model, purpose)), purpose);

  for (Piece& piece : pieces) {
    for (int side = 0; side < side_count; ++side) {
      if (!piece.part.endless[side]) continue;
      position_of(side, std::get<Block>(piece.part.shape).bounds) = position_of(side, piece.survey.bounds) =
          position_of(side, *whole);
    }
  }
}

void Surroundings::open_up(const Sides& open, const Purpose& purpose) {
  // The layers' thicknesses do not follow the first mesh, which refinement will change.
  const double unit = element_size * purpose.elements_per_wavelength / 3;
  // A CAD file's bounds are known to about this share.
  Bounds inner = moved_out(parts, open, 0.4 * unit + 0.005 * parts.longest_side());
  for (const Point& source : purpose.sources) {
    // The scheme damps a point source's unresolved near field, which must end before the surface.
    const Bounds near = moved_out({source, source}, open, 1.2 * unit);
    for (int side = 0; side < side_count; ++side) {
      if (open[side] && outward_sign(side) * (position_of(side, near) - position_of(side, inner)) > 0) {
        position_of(side, inner) = position_of(side, near);
      }
    }
  }
  if (purpose.surfaces.has(huygens_name)) huygens = inner;
  const double gap = std::clamp(purpose.longest_wavelength / 16, 0.4 * unit, unit);
  air = moved_out(inner, open, gap);
  const double decades = std::max(0.0, std::log10(0.02 / purpose.accuracy));
  whole = moved_out(*air, open, (1.9 + 0.6 * decades) * unit);
}

}  // namespace curlew::mesh::model
