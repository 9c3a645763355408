#include "maxwell/port_mode.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "core/disjoint_sets.hpp"
#include "core/text.hpp"
#include "maxwell/surface_laplacian.hpp"

namespace curlew {
namespace {

/// A field along the surface, at each face's quadrature points.
using Field = std::vector<Vec3<double>>;

/// An axis is taken if this much of it lies along what is wanted. The order suits the usual ways to draw a
/// guide.
constexpr double enough = 0.3;
constexpr std::array<Point, 3> preferred_axes{{{0, 1, 0}, {1, 0, 0}, {0, 0, 1}}};

Field scaled(double factor, Field field) {
  for (Vec3<double>& value : field) value = factor * value;
  return field;
}

/// Edges that hang together, the one in the smallest box first.
std::vector<std::vector<EdgeKey>> conductors_of(const std::set<EdgeKey>& metal) {
  const std::vector<EdgeKey> edges(metal.begin(), metal.end());
  DisjointSets joined(static_cast<int>(edges.size()));
  std::map<std::array<double, 3>, int> first_at;
  for (int i = 0; i < std::ssize(edges); ++i) {
    for (const Point& end : {edges[i].end(0), edges[i].end(1)}) {
      joined.join(i, first_at.try_emplace({end.x, end.y, end.z}, i).first->second);
    }
  }
  const DisjointSets::Numbering sets = joined.numbered();
  std::vector<std::vector<EdgeKey>> conductors(sets.count);
  for (int i = 0; i < std::ssize(edges); ++i) conductors[sets.set_of[i]].push_back(edges[i]);
  const auto size = [](const std::vector<EdgeKey>& conductor) {
    Bounds bounds;
    for (const EdgeKey& edge : conductor) {
      bounds.include(edge.end(0));
      bounds.include(edge.end(1));
    }
    return norm(bounds.max - bounds.min);
  };
  std::stable_sort(conductors.begin(), conductors.end(),
                   [&](const auto& a, const auto& b) { return size(a) < size(b); });
  return conductors;
}

class PatternFinder {
 public:
  PatternFinder(const PortSettings& settings, const Surface& surface, const Discretisation& space)
      : settings_(settings),
        surface_(surface),
        face_(space.element),
        order_(std::max(space.scheme.order + 1, 3)) {
    for (const SurfaceFace& own : surface.own_faces()) {
      const FaceShape& shape =
          faces_.emplace_back(FaceShape{space.part.shape(space.part[own.face.element]), own.face.face});
      for (std::size_t i = 0; i < face_.quadrature.points.size(); ++i) {
        const auto [a, b] = shape.edges_at(face_.quadrature.points[i]);
        areas_.push_back(face_.quadrature.weights[i] * norm(cross(a, b)) / 2);
      }
    }
    for (const Surface::Contact& contact : surface.contacts()) {
      if (contact.is_metal()) metal_.insert(contact.edge);
      if (contact.type == BoundaryType::pmc) magnetic_.insert(contact.edge);
    }
    for (const EdgeKey& edge : metal_) magnetic_.erase(edge);
    conductors_ = conductors_of(metal_);
  }

  PortPattern lumped() const {
    if (!settings_.direction && (conductors_.size() != 2 || surface_.sheet().piece_count() > 1)) {
      refuse(fmt::format(
          R"(a lumped port is one piece that joins two conductors, but this has {} and touches {}. Check the metal )"
          R"(at its ends, or give the "direction" of its current.)",
          counted(surface_.sheet().piece_count(), "piece", "pieces"),
          counted(std::ssize(conductors_), "conductor", "conductors")));
    }
    const Field one_volt = settings_.direction ? uniform(*settings_.direction)
                                               : signed_as_usual(between_conductors(laplacian()));
    return {{PortMode::Family::lumped}, on_twins(scaled(1 / square_of(one_volt), one_volt))};
  }

  PortPattern waveguide() const {
    check_guide();
    const SurfaceLaplacian operators = laplacian();
    std::vector<Candidate> modes;
    for (std::size_t i = 1; i < conductors_.size(); ++i) {
      modes.push_back({PortMode::Family::tem, 0, i == 1 ? between_conductors(operators) : Field{}});
    }
    const Point normal = surface_.sheet().triangles().front().normal();
    for (const auto& mode : operators.lowest_modes(magnetic_)) {
      Field field = gradient_of(operators, mode.shape);
      for (Vec3<double>& value : field) value = cross(normal, value);
      modes.push_back({PortMode::Family::te, mode.wave_number, std::move(field)});
    }
    for (const auto& mode : operators.lowest_modes(metal_)) {
      modes.push_back({PortMode::Family::tm, mode.wave_number, gradient_of(operators, mode.shape)});
    }
    std::stable_sort(modes.begin(), modes.end(),
                     [](const Candidate& a, const Candidate& b) { return a.cutoff < b.cutoff; });

    const Candidate& first = modes.at(0);
    const Candidate& second = modes.at(1);
    constexpr double degenerate_within = 3e-3;
    const bool is_pair = first.cutoff > 0 && first.family == second.family &&
                         second.cutoff < (1 + degenerate_within) * first.cutoff;
    const Field field = signed_as_usual(is_pair ? polarised(first.field, second.field) : first.field);
    return {{first.family, first.cutoff, second.cutoff,
             first.family == PortMode::Family::tem ? 1 / square_of(field) : 1},
            on_twins(scaled(1 / std::sqrt(square_of(field)), field))};
  }

 private:
  struct Candidate {
    PortMode::Family family;
    double cutoff;
    Field field;
  };

  [[noreturn]] void refuse(const std::string& problem) const { throw InputError(surface_.origin(), problem); }

  void check_guide() const {
    if (surface_.sheet().piece_count() > 1) {
      refuse("this surface is in several pieces. Give each guide a port of its own.");
    }
    if (!surface_.sheet().is_flat()) {
      refuse("a waveguide port must be flat. Cut the guide square to its axis.");
    }
    for (const EdgeKey& edge : surface_.sheet().rim()) {
      if (metal_.contains(edge) || magnetic_.contains(edge)) continue;
      refuse(
          fmt::format("a waveguide needs a pec, pmc or impedance wall all round, and has none at {} m. For "
                      "an open line, use a lumped port.",
                      format_point(edge.end(0))));
    }
  }

  SurfaceLaplacian laplacian() const {
    std::set<EdgeKey> cuts = metal_;
    cuts.insert(magnetic_.begin(), magnetic_.end());
    return {faces_, order_, cuts};
  }

  Field tabulate(const std::function<Vec3<double>(int face, const FacePoint&)>& function) const {
    Field field;
    for (int face = 0; face < std::ssize(faces_); ++face) {
      for (const FacePoint& point : face_.quadrature.points) field.push_back(function(face, point));
    }
    return field;
  }

  Field gradient_of(const SurfaceLaplacian& operators, const SurfaceLaplacian::Function& function) const {
    return tabulate(
        [&](int face, const FacePoint& point) { return operators.gradient(function, face, point); });
  }

  /// With 1 V on the smallest.
  Field between_conductors(const SurfaceLaplacian& operators) const {
    std::map<EdgeKey, double> negated;
    for (const EdgeKey& edge : metal_) negated[edge] = 0;
    for (const EdgeKey& edge : conductors_.front()) negated[edge] = -1;
    return gradient_of(operators, operators.potential(negated));
  }

  /// With 1 V from one end of the surface to the other.
  Field uniform(const Vec3<double>& direction) const {
    const Field along = tabulate([&](int face, const FacePoint& point) {
      const auto [a, b] = faces_[face].edges_at(point);
      const Point normal = cross(a, b);
      return direction - dot(direction, normal) / dot(normal, normal) * normal;
    });
    if (square_of(along) < enough * surface_.sheet().area()) {
      refuse(R"(the port's "direction" points through this surface. It must lie along it.)");
    }
    double least = Bounds::infinity;
    double most = -Bounds::infinity;
    for (const Triangle& triangle : surface_.sheet().triangles()) {
      for (const Point& corner : triangle.corners) {
        least = std::min(least, dot(direction, corner));
        most = std::max(most, dot(direction, corner));
      }
    }
    return scaled(1 / (most - least), along);
  }

  double square_of(const Field& field) const {
    double sum = 0;
    for (std::size_t i = 0; i < field.size(); ++i) sum += areas_[i] * dot(field[i], field[i]);
    return sum;
  }

  /// Its length is 1 for a uniform field.
  Vec3<double> mean_of(const Field& field) const {
    Vec3<double> sum{};
    for (std::size_t i = 0; i < field.size(); ++i) sum = sum + areas_[i] * field[i];
    return 1 / std::sqrt(surface_.sheet().area() * square_of(field)) * sum;
  }

  /// The given direction, or the first axis that suits. `share_of` tells how much of a direction can be had.
  std::optional<Point> wanted_direction(const std::function<double(const Point&)>& share_of) const {
    if (settings_.direction) {
      if (share_of(*settings_.direction) > enough) return settings_.direction;
      refuse(
          R"(the lowest mode of this guide has no E along the port's "polarization". Turn that, or leave it out.)");
    }
    const auto* const axis = std::find_if(preferred_axes.begin(), preferred_axes.end(),
                                          [&](const Point& each) { return share_of(each) > enough; });
    return axis != preferred_axes.end() ? std::optional(*axis) : std::nullopt;
  }

  /// The two ends of a straight guide must agree on the sign, whatever their meshes.
  Field signed_as_usual(const Field& field) const {
    const Vec3<double> mean = mean_of(field);
    const auto direction = wanted_direction(
        [&](const Point& each) { return std::abs(dot(mean, each)) / std::max(norm(mean), enough); });
    return direction && dot(mean, *direction) < 0 ? scaled(-1, field) : field;
  }

  Field polarised(const Field& first, const Field& second) const {
    const Vec3<double> a = mean_of(first), b = mean_of(second);
    const auto direction = wanted_direction([&](const Point& each) {
      return std::hypot(dot(a, each), dot(b, each)) / std::max(norm(a), enough);
    });
    if (!direction) return first;
    Field mixed = scaled(dot(a, *direction) / std::sqrt(square_of(first)), first);
    const double share = dot(b, *direction) / std::sqrt(square_of(second));
    for (std::size_t i = 0; i < mixed.size(); ++i) mixed[i] = mixed[i] + share * second[i];
    return mixed;
  }

  /// From a current at the quadrature's points to that at the nodes of the straight faces.
  std::vector<Vec3<double>> on_twins(const Field& field) const {
    std::vector<Vec3<double>> at_nodes;
    auto value = field.begin();
    for (const FaceShape& shape : faces_) {
      const double twin_area =
          norm(cross(shape.corner(1) - shape.corner(0), shape.corner(2) - shape.corner(0)));
      std::vector<Vec3<double>> at_points;
      for (const FacePoint& point : face_.quadrature.points) {
        const auto [a, b] = shape.edges_at(point);
        at_points.push_back(norm(cross(a, b)) / twin_area *
                            (inverse(shape.element.bending(on_face(shape.face, point))) * *value++));
      }
      for (const Vec3<double>& own : face_.from_quadrature* at_points) at_nodes.push_back(own);
    }
    return at_nodes;
  }

  const PortSettings& settings_;
  const Surface& surface_;
  ReferenceFace face_;
  int order_;  // one above the fields', which are its gradients
  std::vector<FaceShape> faces_;
  std::vector<double> areas_;  // of the quadrature's points
  std::set<EdgeKey> metal_, magnetic_;
  std::vector<std::vector<EdgeKey>> conductors_;
};

}  // namespace

PortPattern find_port_pattern(const PortSettings& settings, const Surface& surface,
                              const Discretisation& space) {
  const PatternFinder finder(settings, surface, space);
  return settings.resistance ? finder.lumped() : finder.waveguide();
}

}  // namespace curlew
