#include "maxwell/wall_term.hpp"

#include "device/launch.hpp"
#include "maxwell/element_rates.hpp"
#include "physics/conductor_wall.hpp"

namespace curlew {
namespace {

/// sqrt(s) is the integral of  sqrt(p) s / (s + p) / π  over ln p. The trapezoidal rule gives the rungs, and
/// one rung at each end has the first two moments of all those beyond it. The real part is within 0.3% for
/// ω from 2e-5 to 0.1.
template <class T>
Ladder<T> make_ladder() {
  constexpr int rungs = Ladder<T>::rungs;
  constexpr double spacing = 1.4;
  const double root_ratio = std::exp(spacing / 2);
  const double end_gap = 1 + root_ratio + root_ratio * root_ratio;
  Ladder<T> ladder{};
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

/// Two directions along a face of the twin, and by how much a current along each loses more on the true face.
struct PrincipalStretches {
  std::array<Point, 2> tangents;
  std::array<double, 2> factors;
};

PrincipalStretches stretches_of(const Shape& shape, int face, const Point& normal) {
  const Point edge = shape.corners()[corner_of_face(face, 1)] - shape.corners()[corner_of_face(face, 0)];
  const Point a = (1 / norm(edge)) * edge;
  const Point b = cross(normal, a);
  // The mean over the face of its metric, divided by the root of that metric's determinant.
  double aa = 0;
  double ab = 0;
  double bb = 0;
  for (int point = 0; point < 3; ++point) {
    Barycentric at{};
    for (int k = 0; k < 3; ++k) at[corner_of_face(face, k)] = k == point ? 2.0 / 3 : 1.0 / 6;
    const Tensor bending = shape.bending(at);
    const Point bent_a = bending * a;
    const Point bent_b = bending * b;
    const double weight = 1 / (3 * norm(cross(bent_a, bent_b)));
    aa += weight * dot(bent_a, bent_a);
    ab += weight * dot(bent_a, bent_b);
    bb += weight * dot(bent_b, bent_b);
  }
  const double angle = std::atan2(2 * ab, aa - bb) / 2;
  const double spread = std::hypot(ab, (aa - bb) / 2);
  const Point first = std::cos(angle) * a + std::sin(angle) * b;
  return {{first, cross(normal, first)}, {(aa + bb) / 2 + spread, (aa + bb) / 2 - spread}};
}

template <class T>
ConductorFace<T> describe(const LocalFace& face, const Discretisation& space) {
  const PartElement& element = space.part[face.element];
  const Boundary& metal = space.media.boundary(element.faces[face.face].surfaces).value();
  const Edges<double> edges = space.scales.edges(element.corners);
  const Point outward = (-1 / edges.jacobian()) * edges.scaled_gradient(face.face);
  const Point normal = (1 / norm(outward)) * outward;
  const PrincipalStretches stretches = stretches_of(space.part.shape(element), face.face, normal);

  // Each face's ladder reaches above all that its element resolves, and stays below what limits its step.
  const double rate = radius_bound(crossing_rate(element, space), space.scheme.order) / 4;
  const double resistance =
      std::sqrt(rate * metal.permeability / (metal.conductivity * si::z0 * space.scales.metres()));
  return {
      face.element.value(),
      face.face,
      convert<T>(normal),
      {convert<T>(stretches.tangents[0]), convert<T>(stretches.tangents[1])},
      {static_cast<T>(resistance * stretches.factors[0]), static_cast<T>(resistance * stretches.factors[1])},
      static_cast<T>(rate),
      static_cast<T>(space.media.material(element.regions).impedance())};
}

template <class T>
class WallTerm final : public Term<T> {
 public:
  WallTerm(const OperatorView<T>& op, const Discretisation& space, const std::vector<LocalFace>& faces)
      : device_(space.device), op_(op), items_(std::ssize(faces) * op.nodes_per_face) {
    std::vector<ConductorFace<T>> described;
    described.reserve(faces.size());
    for (const LocalFace& face : faces) described.push_back(describe<T>(face, space));
    faces_ = Buffer<ConductorFace<T>>(device_, described);
  }

  std::int64_t state_size() const override { return items_ * ConductorWall<T>::variables_per_item; }

  void set_ghosts(const TermInput<T>& input, EH<T>* ghosts) const override {
    for_each(device_, items_,
             ConductorWall<T>{ladder_, items_, faces_.data(), op_, input.fields, ghosts, input.state});
  }

 private:
  Device& device_;
  OperatorView<T> op_;
  std::int64_t items_;
  Ladder<T> ladder_ = make_ladder<T>();
  Buffer<ConductorFace<T>> faces_;
};

}  // namespace

void add_wall_term(Pipeline& pipeline, const Discretisation& space) {
  const std::vector<LocalFace>& faces = pipeline.halo_slots().ghosts();
  if (!faces.empty()) add_term<WallTerm>(pipeline, space, faces);
}

double wall_decay(const Discretisation& space, const HaloSlots& slots) {
  const double total = make_ladder<double>().total_resistance;
  double decay = 0;
  for (const LocalFace& ghost : slots.ghosts()) {
    const ConductorFace<double> face = describe<double>(ghost, space);
    const double resistance = total * face.resistance_units[0];
    decay = std::max(decay, face.rate_unit * resistance / (resistance + face.impedance_inside));
  }
  return decay;
}

}  // namespace curlew
