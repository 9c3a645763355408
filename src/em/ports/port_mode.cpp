#include "em/ports/port_mode.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "core/text.hpp"
#include "em/ports/port_polarity.hpp"
#include "em/ports/surface_flow.hpp"
#include "em/ports/surface_laplacian.hpp"
#include "mesh/topology/edge_chains.hpp"

namespace curlew::em {
namespace {

/// A tangential field at each face's quadrature points.
using Field = std::vector<Vec3<double>>;

Field scaled(double factor, Field field) {
  for (Vec3<double>& value : field) value = factor * value;
  return field;
}

class PatternFinder {
 public:
  PatternFinder(const PortSettings& settings, const dg::Surface& surface, const mesh::MeshPart& part,
                const element::ReferenceElement& element)
      : settings_(settings),
        surface_(surface),
        element_(element),
        face_(element),
        order_(element.order()),
        metal_(surface.metal_edges()),
        magnetic_(surface.magnetic_edges()) {
    for (const dg::SurfaceFace& own : surface.own_faces()) {
      const dg::FaceShape& shape =
          faces_.emplace_back(dg::FaceShape{part.shape(part[own.face.element]), own.face.face});
      for (std::size_t i = 0; i < face_.quadrature.points.size(); ++i) {
        const auto [a, b] = shape.edges_at(face_.quadrature.points[i]);
        areas_.push_back(face_.quadrature.weights[i] * norm(cross(a, b)) / 2);
      }
    }
  }

  PortPattern lumped(const PortBranches& branches) const {
    PortPattern pattern{{PortMode::Family::lumped}};
    for (const PortBranch& branch : branches) pattern.currents.push_back(on_affine(one_ampere(branch)));
    if (!branches.empty()) return pattern;
    pattern.mode.polarization = settings_.direction;
    for (int piece = 0; piece < surface_.sheet().piece_count(); ++piece) {
      const Field one_volt = uniform(settings_.direction.value(), piece);
      pattern.currents.push_back(on_affine(scaled(1 / square_of(one_volt), one_volt)));
    }
    return pattern;
  }

  /// `line` has better values for the cutoffs and the impedance than this order gives, if there are any.
  PortPattern waveguide(const PortBranches& branches, const std::optional<PortMode>& line = {}) const {
    auto [first, second] = lowest_two_modes();
    const bool knows_line = line && line->family == first.family;
    if (knows_line) {
      first.cutoff = line->cutoff;
      second.cutoff = line->next_cutoff;
    }
    if (first.family != PortMode::Family::tem) {
      const Field field = wound_as_usual(hollow_field(first, second));
      const auto [current, square] = conducted(field);
      return {{first.family, first.cutoff, second.cutoff, 1, polarization_of(field)},
              {scaled(1 / std::sqrt(square), current)}};
    }
    const Field one_volt = between_conductors(branches.front(), order_ + 1);
    const Field current = one_ampere(branches.front());
    // The discrete C and L are both too large, so their errors partly cancel in √(L / C).
    const double shape_factor =
        knows_line ? line->shape_factor : std::sqrt(square_of(current) / square_of(one_volt));
    const auto [field, square] = conducted(scaled(std::sqrt(shape_factor), one_volt));
    return {{first.family, first.cutoff, second.cutoff, shape_factor},
            {on_affine(scaled(1 / std::sqrt(shape_factor), current)), field},
            square};
  }

  PortPattern as_in_format_1() const {
    const auto between_chains = [&] {
      const std::vector<std::vector<mesh::EdgeKey>> chains = chains_of(metal_);
      return signed_as_usual(between_conductors({chains.at(0), mesh::all_but(0, chains)}, order_of_modes()));
    };
    if (settings_.resistance) {
      const Field one_volt =
          settings_.direction ? uniform(*settings_.direction, std::nullopt) : between_chains();
      return {{PortMode::Family::lumped}, {on_affine(scaled(1 / square_of(one_volt), one_volt))}};
    }
    const auto [first, second] = lowest_two_modes();
    const bool is_tem = first.family == PortMode::Family::tem;
    const Field field = is_tem ? between_chains() : signed_as_usual(hollow_field(first, second));
    return {{first.family, first.cutoff, second.cutoff, is_tem ? 1 / square_of(field) : 1,
             polarization_of(field)},
            {on_affine(scaled(1 / std::sqrt(square_of(field)), field))}};
  }

 private:
  struct Candidate {
    PortMode::Family family;
    double cutoff;
    Field field;  ///< of a TE or TM mode
  };

  [[noreturn]] void refuse(const std::string& problem) const { throw InputError(surface_.origin(), problem); }

  /// The potentials' order is one above that of the fields, which are their gradients.
  int order_of_modes() const { return std::max(order_ + 1, 3); }

  std::array<Candidate, 2> lowest_two_modes() const {
    check_guide();
    const SurfaceLaplacian operators = laplacian(order_of_modes());
    std::vector<Candidate> modes(std::max<std::size_t>(chains_of(metal_).size(), 1) - 1,
                                 {PortMode::Family::tem, 0, {}});
    const Point normal = surface_.sheet().triangles().front().normal();
    for (const auto& mode : operators.lowest_modes(magnetic_)) {
      Field field = gradient_of(operators, mode.shape);
      for (Vec3<double>& value : field) value = cross(normal, value);
      modes.push_back({PortMode::Family::te, mode.wave_number, std::move(field)});
    }
    for (const auto& mode : operators.lowest_modes(metal_)) {
      modes.push_back({PortMode::Family::tm, mode.wave_number, gradient_of(operators, mode.shape)});
    }
    std::ranges::stable_sort(modes, {}, &Candidate::cutoff);
    return {modes.at(0), modes.at(1)};
  }

  Field hollow_field(const Candidate& first, const Candidate& second) const {
    constexpr double degenerate_within = 3e-3;
    const bool is_pair =
        first.family == second.family && second.cutoff < (1 + degenerate_within) * first.cutoff;
    return is_pair ? polarised(first.field, second.field) : first.field;
  }

  void check_guide() const {
    if (surface_.sheet().piece_count() > 1) {
      refuse("this surface is in several pieces. Give each guide a port of its own.");
    }
    if (!surface_.sheet().is_flat()) {
      refuse("a waveguide port must be flat. Cut the guide square to its axis.");
    }
    for (const mesh::EdgeKey& edge : surface_.sheet().rim()) {
      if (metal_.contains(edge) || magnetic_.contains(edge)) continue;
      refuse(
          fmt::format("a waveguide needs a pec, pmc or impedance wall all round, and has none at {} m. For "
                      "an open line, use a lumped port.",
                      format_point(edge.end(0))));
    }
  }

  SurfaceLaplacian laplacian(int order) const {
    std::set<mesh::EdgeKey> cuts = metal_;
    cuts.insert(magnetic_.begin(), magnetic_.end());
    return {faces_, order, cuts};
  }

  Field tabulate(const std::function<Vec3<double>(int face, const element::FacePoint&)>& function) const {
    Field field;
    for (int face = 0; face < std::ssize(faces_); ++face) {
      for (const element::FacePoint& point : face_.quadrature.points) field.push_back(function(face, point));
    }
    return field;
  }

  Field gradient_of(const SurfaceLaplacian& operators, const SurfaceLaplacian::Function& function) const {
    return tabulate(
        [&](int face, const element::FacePoint& point) { return operators.gradient(function, face, point); });
  }

  /// The electrostatic field for 1 V between the branch's terminals.
  Field between_conductors(const PortBranch& branch, int order) const {
    std::map<mesh::EdgeKey, double> negated;
    for (const mesh::EdgeKey& edge : branch.negative) negated[edge] = 0;
    for (const mesh::EdgeKey& edge : branch.positive) negated[edge] = -1;
    const SurfaceLaplacian operators = laplacian(order);
    return gradient_of(operators, operators.potential(negated));
  }

  Field one_ampere(const PortBranch& branch) const {
    const SurfaceFlow flow(faces_, order_, branch.positive, branch.negative, magnetic_);
    return tabulate([&](int face, const element::FacePoint& point) { return flow.density(face, point); });
  }

  /// A uniform field with 1 V from end to end, of one piece or of the whole surface.
  Field uniform(const Vec3<double>& direction, std::optional<int> piece) const {
    const auto is_left_out = [&](const dg::FaceShape& face) {
      return piece && surface_.sheet().piece_of(face.edge(0)) != piece;
    };
    double least = Bounds::infinity;
    double most = -Bounds::infinity;
    for (const dg::FaceShape& face : faces_) {
      for (int corner = 0; corner < 3 && !is_left_out(face); ++corner) {
        least = std::min(least, dot(direction, face.corner(corner)));
        most = std::max(most, dot(direction, face.corner(corner)));
      }
    }
    if (constexpr double rounding = 1e-6;
        most - least < rounding * surface_.sheet().bounds().longest_side()) {
      refuse(R"(the port's "direction" points through one of its pieces. It must lie along each.)");
    }
    return tabulate([&](int face, const element::FacePoint& point) {
      if (is_left_out(faces_[face])) return Vec3<double>{};
      return 1 / (most - least) * faces_[face].along(point, direction);
    });
  }

  double square_of(const Field& field) const {
    double sum = 0;
    for (std::size_t i = 0; i < field.size(); ++i) sum += areas_[i] * dot(field[i], field[i]);
    return sum;
  }

  /// The field's mean, normalised so that a uniform field gives a unit vector.
  Vec3<double> mean_of(const Field& field) const {
    Vec3<double> sum{};
    for (std::size_t i = 0; i < field.size(); ++i) sum = sum + areas_[i] * field[i];
    return 1 / std::sqrt(surface_.sheet().area() * square_of(field)) * sum;
  }

  /// The case's direction, or else the first suitable axis. `share_of` gives the mode's overlap with one.
  std::optional<Point> wanted_direction(const std::function<double(const Point&)>& share_of) const {
    if (settings_.direction) {
      if (share_of(*settings_.direction) > suitable_share) return settings_.direction;
      refuse(no_such_polarization);
    }
    for (const Point& axis : preferred_axes) {
      if (share_of(axis) > suitable_share) return axis;
    }
    return std::nullopt;
  }

  std::optional<Point> polarization_of(const Field& field) const {
    const Vec3<double> mean = mean_of(field);
    return wanted_direction(
        [&](const Point& each) { return std::abs(dot(mean, each)) / std::max(norm(mean), suitable_share); });
  }

  /// The two ends of a straight guide must agree on the sign, whatever their meshes.
  Field signed_as_usual(const Field& field) const {
    const std::optional<Point> direction = polarization_of(field);
    return direction && dot(mean_of(field), *direction) < 0 ? scaled(-1, field) : field;
  }

  /// Like `signed_as_usual`, but an E with no mean direction points outward, or circulates right-handedly.
  Field wound_as_usual(const Field& field) const {
    if (polarization_of(field)) return signed_as_usual(field);
    const Bounds& bounds = surface_.sheet().bounds();
    const Field arms = tabulate([&](int face, const element::FacePoint& point) {
      return faces_[face].element.position(element::on_face(faces_[face].face, point)) -
             0.5 * (bounds.min + bounds.max);
    });
    double outward = 0;
    Vec3<double> turning{};
    for (std::size_t i = 0; i < field.size(); ++i) {
      outward += areas_[i] * dot(arms[i], field[i]);
      turning = turning + areas_[i] * cross(arms[i], field[i]);
    }
    const bool stays =
        std::abs(outward) > norm(turning) ? outward > 0 : points_along_an_axis(turning).value_or(true);
    return stays ? field : scaled(-1, field);
  }

  Field polarised(const Field& first, const Field& second) const {
    const Vec3<double> a = mean_of(first), b = mean_of(second);
    const auto direction = wanted_direction([&](const Point& each) {
      return std::hypot(dot(a, each), dot(b, each)) / std::max(norm(a), suitable_share);
    });
    if (!direction) return first;
    Field mixed = scaled(dot(a, *direction) / std::sqrt(square_of(first)), first);
    const double share = dot(b, *direction) / std::sqrt(square_of(second));
    for (std::size_t i = 0; i < mixed.size(); ++i) mixed[i] = mixed[i] + share * second[i];
    return mixed;
  }

  /// Pulls a surface current back from the curved face to the affine one.
  static Vec3<double> on_affine(const dg::FaceShape& shape, const element::FacePoint& point,
                                const Vec3<double>& current) {
    const auto [a, b] = shape.edges_at(point);
    return norm(cross(a, b)) / (2 * shape.affine().area()) *
           (inverse(shape.element.deformation(element::on_face(shape.face, point))) * current);
  }

  /// Projects a current from the quadrature points onto the nodes of the affine faces.
  std::vector<Vec3<double>> on_affine(const Field& field) const {
    std::vector<Vec3<double>> at_nodes;
    auto value = field.begin();
    for (const dg::FaceShape& shape : faces_) {
      std::vector<Vec3<double>> at_points;
      at_points.reserve(face_.quadrature.points.size());
      for (const element::FacePoint& point : face_.quadrature.points) {
        at_points.push_back(on_affine(shape, point, *value++));
      }
      for (const Vec3<double>& own : face_.from_quadrature* at_points) at_nodes.push_back(own);
    }
    return at_nodes;
  }

  struct Conducted {
    std::vector<Vec3<double>> current;  ///< at the nodes of the affine faces
    double square = 0;                  ///< ∫ current · E dA
  };

  /// The current that E drives through a sheet of unit conductance, node by node as in the port's own sheet.
  /// On a curved face any other form would not cancel the sheet's current, and the rest would act as gain.
  Conducted conducted(const Field& field) const {
    Conducted result;
    auto value = field.begin();
    for (const dg::FaceShape& shape : faces_) {
      std::vector<Vec3<double>> at_points;
      at_points.reserve(face_.quadrature.points.size());
      for (const element::FacePoint& point : face_.quadrature.points) {
        at_points.push_back(transposed(shape.element.deformation(element::on_face(shape.face, point))) *
                            *value++);
      }
      const std::vector<Vec3<double>> stored = face_.from_quadrature * at_points;  // as the solver stores E
      const std::vector<Vec3<double>> moments = face_.mass * stored;
      for (int i = 0; i < element_.face_node_count(); ++i) {
        const Barycentric& at = element_.nodes()[element_.face_node(shape.face, i)];
        const element::FacePoint point{at[corner_of_face(shape.face, 0)], at[corner_of_face(shape.face, 1)],
                                       at[corner_of_face(shape.face, 2)]};
        const Vec3<double> own = inverse(transposed(shape.element.deformation(at))) * stored[i];
        result.current.push_back(on_affine(shape, point, shape.along(point, own)));
        result.square += shape.affine().area() * dot(moments[i], result.current.back());
      }
    }
    return result;
  }

  const PortSettings& settings_;
  const dg::Surface& surface_;
  const element::ReferenceElement& element_;
  element::ReferenceFace face_;
  int order_;  // of the fields
  std::set<mesh::EdgeKey> metal_, magnetic_;
  std::vector<dg::FaceShape> faces_;
  std::vector<double> areas_;  // the quadrature weights, as areas
};

}  // namespace

PortPattern find_port_pattern(const PortSettings& settings, const dg::Surface& surface,
                              const std::optional<PortBranches>& branches, const dg::Discretisation& space,
                              bool has_corrected_edges) {
  const PatternFinder finder(settings, surface, space.part, space.element);
  if (!branches) return finder.as_in_format_1();
  if (settings.resistance) return finder.lumped(*branches);

  // A corrected line has the true cutoff and impedance, and its port must match those. A high order finds
  // them, and a finely meshed port has no need of it.
  constexpr int fine_order = 7;
  constexpr std::size_t most_faces = 2000;
  if (!has_corrected_edges || space.scheme.order >= fine_order || surface.own_faces().size() > most_faces) {
    return finder.waveguide(*branches);
  }
  const element::ReferenceElement fine(fine_order);
  return finder.waveguide(*branches,
                          PatternFinder(settings, surface, space.part, fine).waveguide(*branches).mode);
}

}  // namespace curlew::em
