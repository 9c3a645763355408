#include "em/boundaries/layer_term.hpp"

#include <fmt/format.h>

#include <numeric>

#include "device/launch.hpp"
#include "dg/time/system.hpp"
#include "em/boundaries/face_stretches.hpp"
#include "em/boundaries/layer_wall.hpp"
#include "em/boundaries/wall_ladder.hpp"
#include "signal/foster_fit.hpp"

namespace curlew::em {
namespace {

enum class Currents { one_sided, even, odd };

/// Fits each ladder once, for all faces of about the same size.
template <class T>
class LadderTable {
 public:
  /// Beside the plain wall's poles come the first two of the layer itself, which are too sparse for those.
  static constexpr int own_poles = 2;

  explicit LadderTable(const dg::Discretisation& space)
      : space_(space), grid_(make_ladder<double>(space.scheme.wall_ladder)) {}

  int rungs() const { return static_cast<int>(grid_.rungs.size()) + own_poles; }
  const std::vector<Rung<T>>& all() const { return all_; }

  /// The index of the first rung. `top` is the highest pole, in the solver's units.
  int find(const dg::Boundary& wall, Currents currents, double top, std::optional<dg::RimFace> rim) {
    top = std::exp2(std::floor(steps_per_octave * std::log2(top)) / steps_per_octave);
    const auto rounded = [](double length) {
      return std::exp2(std::round(steps_per_octave * std::log2(length)) / steps_per_octave);
    };
    if (rim) rim = {rounded(rim->height), rim->order, rounded(rim->gap)};
    const auto [place, is_new] =
        known_.try_emplace({&wall, currents, top, rim ? rim->height : 0, rim ? rim->gap : 0}, all_.size());
    if (is_new) fit(wall, currents, top, rim);
    return place->second;
  }

 private:
  static constexpr double steps_per_octave = 4;

  void fit(const dg::Boundary& wall, Currents currents, double top, const std::optional<dg::RimFace>& rim) {
    const double seconds = space_.scales.seconds();
    std::vector<double> poles(grid_.rungs.size());
    std::ranges::transform(grid_.rungs, poles.begin(), &Rung<double>::pole);
    for (double& pole : poles) pole *= top;
    const Band range{poles[poles.size() - 2], top / 10};
    for (int n = 1; n <= own_poles; ++n) {
      const int half_waves = currents == Currents::one_sided ? n
                             : currents == Currents::even    ? 2 * n
                                                             : 2 * n - 1;
      const double own = half_waves * half_waves * wall.diffusion_rate * seconds;
      poles.push_back(own > grid_.rungs.back().pole && own < top ? own : top / (1 + 2 * n));
    }
    const auto impedance_at = [&](double rate) {
      const double hertz = rate / two_pi / seconds;
      if (currents == Currents::one_sided) return wall.surface_impedance(hertz) / si::z0;
      const dg::SheetImpedance both = wall.sheet_impedance(hertz, rim);
      return (currents == Currents::even ? both.even : both.odd) / si::z0;
    };
    const std::vector<double> resistances = signal::fit_foster(impedance_at, range, poles);
    all_.push_back({static_cast<T>(resistances[0]),
                    static_cast<T>(std::reduce(resistances.begin(), resistances.end()))});
    for (std::size_t i = 0; i < poles.size(); ++i) {
      all_.push_back({static_cast<T>(resistances[i + 1]), static_cast<T>(poles[i])});
    }
  }

  const dg::Discretisation& space_;
  Ladder<double> grid_;
  std::map<std::tuple<const dg::Boundary*, Currents, double, double, double>, int> known_;
  std::vector<Rung<T>> all_;
};

template <class T>
class LayerTerm final : public dg::Term<T> {
 public:
  /// A sheet's faces are listed from one side.
  LayerTerm(const dg::Discretisation& space, const std::vector<mesh::LocalFace>& faces, int side_count,
            const dg::SheetRims& rims)
      : device_(space.device), faces_(faces), side_count_(side_count) {
    LadderTable<T> table(space);
    std::vector<LayerNode<T>> nodes;
    for (const mesh::LocalFace& face : faces) {
      add_nodes(face, rims.of(space.part.triangle(face)), space, table, nodes);
    }
    rungs_ = table.rungs();
    nodes_ = {device_, nodes};
    ladders_ = {device_, table.all()};
  }

  std::int64_t state_size() const override { return items() * variables_per_item(); }
  double radius_with(double bare_radius) const override { return bare_radius + decay_; }

  dg::StateTable state_table() const override {
    const std::int64_t nodes = items() / std::ssize(faces_);
    const auto start_of = [&](int face) { return face * nodes; };
    return {fmt::format("metal_layers_{}", side_count_),
            checkpoint::RowLayout::of(faces_, start_of, {{variables_per_item(), items()}, {nodes, 1}})};
  }

  std::vector<dg::GhostFace> ghost_faces() const override { return ghosts_; }

  void set_ghosts(const dg::TermInput<T>& input, const kernels::Ghosts<T>& ghosts) const override {
    side_count_ == 2 ? launch<SheetLayer>(input, ghosts) : launch<OuterLayer>(input, ghosts);
  }

 private:
  template <template <class> class Wall>
  void launch(const dg::TermInput<T>& input, const kernels::Ghosts<T>& ghosts) const {
    const auto count = static_cast<int>(items());
    const LadderWall<T, Wall> wall{{{nodes_.data(), ladders_.data(), input.fields, ghosts}},
                                   2 * side_count_,
                                   rungs_,
                                   count,
                                   0,
                                   count,
                                   input.state};
    for_each_team(device_, std::int64_t{wall.items_per_column()} * input.columns, wall);
  }

  int variables_per_item() const { return 2 * side_count_ * rungs_; }
  std::int64_t items() const { return std::ssize(nodes_); }

  void add_nodes(const mesh::LocalFace& face, const std::optional<dg::SheetRims::Rim>& rim,
                 const dg::Discretisation& space, LadderTable<T>& table, std::vector<LayerNode<T>>& nodes) {
    using enum Currents;
    const mesh::MeshPart& part = space.part;
    const bool is_sheet = side_count_ == 2;
    const std::array sides{face, is_sheet ? part.other_side(face) : face};
    const dg::Boundary& wall = *space.media.wall(part.neighbour(face));
    const double top = top_of_ladder(
        std::max(crossing_rate(part[sides[0].element], space), crossing_rate(part[sides[1].element], space)),
        space.scheme.order);
    const int plain = table.find(wall, is_sheet ? even : one_sided, top, {});
    const int opposite = is_sheet ? table.find(wall, odd, top, {}) : plain;
    const int at_rim = is_sheet && rim ? table.find(wall, even, top, rim->face) : plain;

    const mesh::Triangle triangle = part.triangle(face);
    const Point along = rim ? rim->along : triangle.tangents()[0], across = cross(triangle.normal(), along);
    const int per_face = space.element.face_node_count(),
              first_ghost = static_cast<int>(ghosts_.size()) * per_face;
    for (int i = 0; i < per_face; ++i) {
      const Barycentric& at = space.element.nodes()[space.element.face_node(face.face, i)];
      const dg::PiolaMap map = dg::PiolaMap{part.shape(part[face.element]).deformation(at)}.widened(
          part[face.element].factors, triangle.normal());
      // At a rim, the first tangent must run along it, and a shear of the face is ignored.
      const dg::PiolaMap::FaceMetric metric = map.face_metric(along, across);
      const auto [tangents, factors] = rim ? PrincipalStretches{{along, across}, {metric.aa, metric.bb}}
                                           : stretches_of(map.gradient, along, across);
      LayerNode<T>& node =
          nodes.emplace_back(LayerNode<T>{{},
                                          {convert<T>(tangents[0]), convert<T>(tangents[1])},
                                          {static_cast<T>(factors[0]), static_cast<T>(factors[1])},
                                          {{at_rim, opposite}, {plain, opposite}}});
      for (const int side : {0, 1}) {
        node.sides[side] = {space.tiling.slot(sides[side].element),
                            space.element.face_node(sides[side].face, i), first_ghost + side * per_face + i,
                            static_cast<T>(space.media.impedance(part[sides[side].element]))};
        const double resistance = std::max(factors[0], factors[1]) * table.all()[at_rim].pole;
        decay_ = std::max(decay_, top * resistance / (resistance + node.sides[side].impedance));
      }
    }
    for (const mesh::LocalFace& side : std::span(sides).first(side_count_)) ghosts_.push_back({side, true});
  }

  device::Device& device_;
  std::vector<mesh::LocalFace> faces_;
  int side_count_, rungs_ = 0;
  std::vector<dg::GhostFace> ghosts_;
  device::Buffer<LayerNode<T>> nodes_;
  device::Buffer<Rung<T>> ladders_;
  double decay_ = 0;
};

}  // namespace

void add_layer_terms(dg::Solver& solver, const std::vector<mesh::LocalFace>& faces,
                     const dg::SheetRims& rims) {
  const dg::Discretisation& space = solver.space();
  const mesh::MeshPart& part = space.part;
  std::map<std::pair<int, int>, std::vector<mesh::LocalFace>> groups;  // by level and count of sides
  for (const mesh::LocalFace& face : faces) {
    const mesh::FaceNeighbour& neighbour = part.neighbour(face);
    const bool is_sheet = space.media.wall(neighbour)->joins_its_sides() &&
                          neighbour.kind == mesh::FaceNeighbour::Kind::own_element;
    // The side that stands for a sheet in a checkpoint must not depend on the ranks.
    if (is_sheet && part.elements[neighbour.index].number < part[face.element].number) continue;
    groups[{part[face.element].level, is_sheet ? 2 : 1}].push_back(face);
  }
  for (const auto& [kind, own] : groups) {
    add_term<LayerTerm>(solver, kind.first, space, own, kind.second, rims);
  }
}

}  // namespace curlew::em
