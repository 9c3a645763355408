#include "maxwell/impedance_wall.hpp"

#include <algorithm>

#include "device/launch.hpp"
#include "maxwell/bending.hpp"
#include "maxwell/element_rates.hpp"
#include "physics/conductor_wall.hpp"
#include "physics/upwind_flux.hpp"

#include <fmt/format.h>
#include "core/text.hpp"
#include "maxwell/boundary_case.hpp"
#include "maxwell/material_case.hpp"

namespace curlew {
namespace {

/// The ratio between the pole of an end rung and that of its neighbour.
double end_gap_of(double spacing) { return 1 + std::exp(spacing / 2) + std::exp(spacing); }

/// The ladder's highest pole lies above all that the element resolves, but too low to tighten the CFL limit.
double top_of_ladder(double crossing_rate, int order) { return radius_bound(crossing_rate, order) / 4; }

/// Approximates √s = (1/π) ∫ √p s / (s + p) d(ln p) by the trapezoidal rule, with one rung per point. Each
/// end rung matches the first two moments of the truncated tail. The real part is within 0.3% for ω from 0.1
/// down to 2.5 times the last pole but one.
template <class T>
Ladder<T> make_ladder(const WallLadder& layout) {
  const int rungs = layout.rungs;
  const double spacing = layout.spacing, root_ratio = std::exp(spacing / 2), end_gap = end_gap_of(spacing);
  Ladder<T> ladder{rungs};
  const auto set = [&](int rung, double resistance, double pole) {
    ladder.resistances[rung] = static_cast<T>(resistance);
    ladder.poles[rung] = static_cast<T>(pole);
    ladder.total_resistance += ladder.resistances[rung];
  };
  for (int rung = 1; rung + 1 < rungs; ++rung) {
    const double pole = std::exp(-spacing * (rung - 1)) / end_gap;
    const double resistance = spacing / std::numbers::pi * std::sqrt(pole);
    set(rung, resistance, pole);
    if (rung == 1) set(0, resistance * end_gap / (root_ratio - 1), 1);
    if (rung + 2 == rungs) set(rungs - 1, resistance / (root_ratio - 1), pole / end_gap);
  }
  return ladder;
}

/// The principal directions on an affine face, and the factors by which the curved map scales their loss.
struct PrincipalStretches {
  std::array<Point, 2> tangents;
  std::array<double, 2> factors;
};

PrincipalStretches stretches_of(const Tensor& bending, const Point& a, const Point& b) {
  const auto [aa, ab, bb] = Bending{bending}.face_metric(a, b);
  const double angle = std::atan2(2 * ab, aa - bb) / 2;
  const double spread = std::hypot(ab, (aa - bb) / 2);
  return {{std::cos(angle) * a + std::sin(angle) * b, std::cos(angle) * b - std::sin(angle) * a},
          {(aa + bb) / 2 + spread, (aa + bb) / 2 - spread}};
}

template <class T>
void add_nodes(const LocalFace& face, const Discretisation& space, std::vector<WallNode<T>>& nodes) {
  const PartElement& element = space.part[face.element];
  const Boundary& metal = space.media.boundary(element.faces[face.face].surfaces).value();
  const Point edge =
      element.corners[corner_of_face(face.face, 1)] - element.corners[corner_of_face(face.face, 0)];
  const Point along = (1 / norm(edge)) * edge;
  const Point across = cross(outward_normal(element.corners, face.face), along);

  const double rate = top_of_ladder(crossing_rate(element, space), space.scheme.order);
  const double resistance =
      std::abs(metal.surface_impedance(rate / two_pi / space.scales.seconds())) / si::z0;
  for (int i = 0; i < space.element.face_node_count(); ++i) {
    const int node = space.element.face_node(face.face, i);
    const auto [tangents, factors] =
        stretches_of(space.part.shape(element).bending(space.element.nodes()[node]), along, across);
    nodes.push_back({space.tiling.slot(face.element),
                     node,
                     {convert<T>(tangents[0]), convert<T>(tangents[1])},
                     {static_cast<T>(resistance * factors[0]), static_cast<T>(resistance * factors[1])},
                     static_cast<T>(rate),
                     static_cast<T>(space.media.material(element.regions).impedance())});
  }
}

template <class T>
std::vector<WallNode<T>> nodes_of(const std::vector<LocalFace>& faces, const Discretisation& space) {
  std::vector<WallNode<T>> nodes;
  for (const LocalFace& face : faces) add_nodes(face, space, nodes);
  return nodes;
}

template <class T>
class WallTerm final : public Term<T> {
 public:
  WallTerm(const Discretisation& space, const std::vector<LocalFace>& faces)
      : device_(space.device), faces_(faces), ladder_(make_ladder<T>(space.scheme.wall_ladder)) {
    const std::vector<WallNode<T>> nodes = nodes_of<T>(faces, space);
    for (const WallNode<T>& node : nodes) {
      const T resistance = ladder_.total_resistance * node.resistance_units[0];
      decay_ = std::max<double>(decay_, node.rate_unit * resistance / (resistance + node.impedance_inside));
    }

    nodes_ = Buffer<WallNode<T>>(device_, nodes);
  }

  std::int64_t state_size() const override { return items() * variables_per_item(); }
  double radius_with(double bare_radius) const override { return bare_radius + decay_; }

  StateTable state_table() const override {
    const std::int64_t nodes = items() / std::ssize(faces_);
    const auto start_of = [&](int face) { return face * nodes; };
    return {"walls", RowLayout::of(faces_, start_of, {{variables_per_item(), items()}, {nodes, 1}})};
  }

  std::vector<GhostFace> ghost_faces() const override {
    std::vector<GhostFace> ghosts;
    ghosts.reserve(faces_.size());
    for (const LocalFace& face : faces_) ghosts.push_back({face, true});
    return ghosts;
  }

  void set_ghosts(const TermInput<T>& input, EH<T>* ghosts) const override {
    for_each(device_, items(),
             ConductorWall<T>{ladder_, items(), nodes_.data(), input.fields, ghosts, input.state});
  }

 private:
  int variables_per_item() const { return 2 * ladder_.rungs; }
  std::int64_t items() const { return std::ssize(nodes_); }

  Device& device_;
  std::vector<LocalFace> faces_;
  Buffer<WallNode<T>> nodes_;
  Ladder<T> ladder_;
  double decay_ = 0;
};

void add_wall_terms(Solver& solver, const std::vector<LocalFace>& faces) {
  const Discretisation& space = solver.space();
  for (const auto& [level, own] :
       by_level(space.part, faces, [](const LocalFace& face) { return face.element.value(); })) {
    add_term<WallTerm>(solver, level, space, own);
  }
}

Boundary read_impedance_wall(const Table& table) {
  const double conductivity = table["conductivity"].positive(quantity::conductivity);
  const double permeability = read_relative_scalar(table["permeability"]);
  const auto impedance = [=](double hertz) {
    return std::sqrt(std::complex(0.0, two_pi * hertz * si::mu0 * permeability / conductivity));
  };
  const auto advise = [=, origin = table.origin()](const Band& band, Log& log) {
    constexpr double least_ratio = 100;
    if (conductivity > least_ratio * two_pi * band.high * si::eps0 * permeability) return;
    log.warn(
        fmt::format("{}: {} is no good conductor at {}, so the wall's impedance is only a rough guide. Mesh "
                    "it as a medium.",
                    origin.text, format_quantity(conductivity, "S/m"), format_quantity(band.high, "Hz")));
  };
  return {.flux_share = WallShare::pec,
          .is_conductor = true,
          .has_memory = true,
          .surface_impedance = impedance,
          .add_terms = add_wall_terms,
          .advise = advise};
}

}  // namespace

BoundaryType impedance_wall() {
  return {"impedance",
          "A good conductor, by its surface impedance. It may also be a sheet inside the mesh.",
          {{"conductivity", "conductivity", "The metal's conductivity, in S/m."},
           {"permeability", "number", "The metal's relative permeability.", "1"}},
          read_impedance_wall};
}

WallLadder choose_wall_ladder(const MeshPart& part, const Media& media, int order, double lowest_hertz,
                              bool is_followed_in_time, const Communicator& ranks) {
  double crossing = 0;  // in 1/s
  for (const PartElement& element : part.elements) {
    const auto is_metal = [&](const Beyond& beyond) { return media.wall_is(&Boundary::has_memory, beyond); };
    if (std::none_of(element.faces.begin(), element.faces.end(), is_metal)) continue;
    crossing =
        std::max(crossing, si::c0 * media.material(element.regions).speed() / inradius_of(element.corners));
  }
  WallLadder ladder;
  if (is_followed_in_time) ladder.spacing = 0.7;
  const double slowest_pole = two_pi * lowest_hertz / (is_followed_in_time ? 30 : 2.5);
  const double range = top_of_ladder(ranks.max(crossing), order) / end_gap_of(ladder.spacing) / slowest_pole;
  ladder.rungs = static_cast<int>(std::clamp<double>(3 + std::ceil(std::log(range) / ladder.spacing),
                                                     ladder.rungs, Ladder<float>::most_rungs));
  return ladder;
}

}  // namespace curlew
