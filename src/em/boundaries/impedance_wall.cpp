#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "device/launch.hpp"
#include "dg/space/element_rates.hpp"
#include "dg/time/system.hpp"
#include "em/boundaries/boundary_case.hpp"
#include "em/boundaries/conductor_wall.hpp"
#include "em/boundaries/face_stretches.hpp"
#include "em/boundaries/layer_term.hpp"
#include "em/boundaries/metal_layer.hpp"
#include "em/boundaries/wall_ladder.hpp"
#include "em/materials/material_case.hpp"
#include "physics/upwind_flux.hpp"

namespace curlew::em {
namespace {

template <class T>
void add_nodes(const mesh::LocalFace& face, const dg::Discretisation& space,
               std::vector<WallNode<T>>& nodes) {
  const mesh::PartElement& element = space.part[face.element];
  const dg::Boundary& metal = space.media.boundary(element.faces[face.face].surfaces).value();
  const Point edge =
      element.corners[corner_of_face(face.face, 1)] - element.corners[corner_of_face(face.face, 0)];
  const Point along = (1 / norm(edge)) * edge;
  const Point across = cross(outward_normal(element.corners, face.face), along);

  const double rate = top_of_ladder(dg::crossing_rate(element, space), space.scheme.order);
  const double resistance =
      std::abs(metal.surface_impedance(rate / two_pi / space.scales.seconds())) / si::z0;
  for (int i = 0; i < space.element.face_node_count(); ++i) {
    const int node = space.element.face_node(face.face, i);
    const auto [tangents, factors] =
        stretches_of(space.part.shape(element).deformation(space.element.nodes()[node]), along, across);
    nodes.push_back({space.tiling.slot(face.element),
                     node,
                     {convert<T>(tangents[0]), convert<T>(tangents[1])},
                     {static_cast<T>(resistance * factors[0]), static_cast<T>(resistance * factors[1])},
                     static_cast<T>(rate),
                     static_cast<T>(space.media.impedance(element))});
  }
}

template <class T>
class WallTerm final : public dg::Term<T> {
 public:
  WallTerm(const dg::Discretisation& space, const std::vector<mesh::LocalFace>& faces)
      : device_(space.device), faces_(faces), ladder_(make_ladder<T>(space.scheme.wall_ladder)) {
    std::vector<WallNode<T>> nodes;
    for (const mesh::LocalFace& face : faces) {
      add_nodes(face, space, nodes);
      slots_.push_back(space.tiling.slot(face.element));
    }
    for (const WallNode<T>& node : nodes) {
      const T resistance = ladder_.total_resistance * node.resistance_units[0];
      decay_ = std::max<double>(decay_, node.rate_unit * resistance / (resistance + node.impedance_inside));
    }

    nodes_ = device::Buffer<WallNode<T>>(device_, nodes);
  }

  std::int64_t state_size() const override { return items() * variables_per_item(); }
  double radius_with(double bare_radius) const override { return bare_radius + decay_; }

  dg::StateTable state_table() const override {
    const std::int64_t nodes = items() / std::ssize(faces_);
    const auto start_of = [&](int face) { return face * nodes; };
    return {"walls",
            checkpoint::RowLayout::of(faces_, start_of, {{variables_per_item(), items()}, {nodes, 1}})};
  }

  std::vector<dg::GhostFace> ghost_faces() const override {
    std::vector<dg::GhostFace> ghosts;
    ghosts.reserve(faces_.size());
    for (const mesh::LocalFace& face : faces_) ghosts.push_back({face, true});
    return ghosts;
  }

  void set_ghosts(const dg::TermInput<T>& input, const kernels::Ghosts<T>& ghosts) const override {
    const auto count = static_cast<int>(items()), each = count / static_cast<int>(slots_.size());
    input.for_each_run_in_window(slots_, [&](int first, int end) {
      const LadderWall<T, ConductorWall> wall{
          {rungs_.data(), ladder_.total_resistance, nodes_.data(), input.fields, ghosts},
          2,
          rungs(),
          count,
          first * each,
          end * each,
          input.state};
      for_each_team(device_, std::int64_t{wall.items_per_column()} * input.columns, wall);
    });
  }

 private:
  int rungs() const { return static_cast<int>(rungs_.size()); }
  int variables_per_item() const { return 2 * rungs(); }
  std::int64_t items() const { return std::ssize(nodes_); }

  device::Device& device_;
  std::vector<mesh::LocalFace> faces_;
  std::vector<int> slots_;
  device::Buffer<WallNode<T>> nodes_;
  Ladder<T> ladder_;
  device::Buffer<Rung<T>> rungs_{device_, ladder_.rungs};
  double decay_ = 0;
};

void add_wall_terms(dg::Solver& solver, const std::vector<mesh::LocalFace>& faces,
                    const dg::SheetRims& /*rims*/) {
  const dg::Discretisation& space = solver.space();
  for (const auto& [level, own] :
       by_level(space.part, faces, [](const mesh::LocalFace& face) { return face.element.value(); })) {
    add_term<WallTerm>(solver, level, space, own);
  }
}

dg::Boundary wall_of(const MetalLayer& metal, const Origin& origin) {
  const auto advise = [=](const Band& band, Log& log) {
    constexpr double least_ratio = 100;
    if (metal.conductivity > least_ratio * two_pi * band.high * si::eps0 * metal.permeability) return;
    log.warn(fmt::format(
        "{}: {} is no good conductor at {}, so the wall's impedance is only a rough guide. Mesh "
        "it as a medium.",
        origin.text, format_quantity(metal.conductivity, "S/m"), format_quantity(band.high, "Hz")));
  };
  dg::Boundary wall{.flux_share = kernels::WallShare::pec,
                    .is_conductor = true,
                    .has_memory = true,
                    .surface_impedance = [metal](double hertz) { return metal.of_one_side(hertz); },
                    .add_terms = metal.thickness || metal.roughness > 0 ? add_layer_terms : add_wall_terms,
                    .advise = advise};
  if (!metal.thickness) return wall;
  wall.sheet_impedance = [metal](double hertz, const std::optional<dg::RimFace>& rim) {
    return metal.of_sheet(hertz, rim);
  };
  wall.thickness = *metal.thickness;
  wall.diffusion_rate = metal.diffusion_rate();
  return wall;
}

/// The conductivity follows from the resistance once the band is known.
dg::Boundary wall_with_resistance(double ohms, const Origin& origin) {
  const auto at = [=](double hertz) {
    return wall_of({std::numbers::pi * hertz * si::mu0 / (ohms * ohms), 1, std::nullopt, 0}, origin);
  };
  dg::Boundary wall = at(1);
  wall.fit_to_band = [=](dg::Boundary& own, const std::optional<Band>& band) {
    if (!band) {
      throw InputError(
          origin,
          R"(this holds at the middle of the band, and the case has none. Give a source or a monitor a "band", or the wall a "conductivity".)");
    }
    const dg::Boundary fitted = at(band->centre());
    own.surface_impedance = fitted.surface_impedance;
    own.advise = fitted.advise;
  };
  return wall;
}

dg::Boundary read_impedance_wall(const config::Table& table) {
  if (const auto resistance = table.find("surface_resistance")) {
    table.refuse_any(
        {"conductivity", "permeability", "thickness", "roughness"},
        R"("surface_resistance" is the whole loss of the wall. Give that, or describe the metal.)");
    return wall_with_resistance(resistance->positive(quantity::resistance), resistance->origin());
  }
  const MetalLayer metal{
      table["conductivity"].positive(quantity::conductivity), read_relative_scalar(table["permeability"]),
      table.find_positive("thickness", quantity::length), table["roughness"].quantity(quantity::length)};
  if (metal.roughness < 0) table["roughness"].fail("a root mean square cannot be negative.");
  return wall_of(metal, table.origin());
}

}  // namespace

BoundaryType impedance_wall() {
  return {
      "impedance",
      "A good conductor, by its surface impedance. It may also be a sheet inside the mesh.",
      {{"conductivity", "conductivity", "The metal's conductivity, in S/m."},
       {"surface_resistance", "resistance",
        "In place of the other keys, as for a superconductor. It holds at the middle of the case's band, and "
        "goes as the root of the frequency."},
       {"permeability", "number", "The metal's relative permeability.", "1"},
       {"thickness", "length",
        "The metal's thickness. It sets the loss at low frequencies, and a sheet acts as if it had that "
        "shape. By default, the "
        "metal is much thicker than its skin depth, and a sheet is flat."},
       {"roughness", "length", "The root mean square height of the surface, for Hammerstad's model.", "0"}},
      read_impedance_wall};
}

}  // namespace curlew::em
