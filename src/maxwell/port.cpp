#include "maxwell/port.hpp"

#include <fmt/format.h>

#include "device/launch.hpp"
#include "element/reference_face.hpp"
#include "maxwell/bending.hpp"
#include "maxwell/pipeline.hpp"
#include "parallel/archive.hpp"
#include "physics/port_circuit.hpp"

namespace curlew {

/// What a port shares with its term. All is in the solver's units.
struct Port::Circuit {
  struct Drive {
    Waveform waveform;
    double amplitude;
  };

  Device* device;
  double volts;  ///< the unit of V
  Buffer<PortReading> reading;
  std::vector<Drive> drives;
};

namespace {

Tensor outer(const Point& a, const Point& b) { return {a.x * b, a.y * b, a.z * b}; }
Tensor operator+(const Tensor& a, const Tensor& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }

/// A resistive sheet's conductance on the twin of a curved face, per that on the true face. Along the normal
/// it is zero.
Tensor bent_conductance(const Tensor& bending, const std::array<Point, 2>& tangents) {
  const auto& [a, b] = tangents;
  const auto [aa, ab, bb] = Bending{bending}.face_metric(a, b);
  return bb * outer(a, a) + aa * outer(b, b) + -ab * (outer(a, b) + outer(b, a));
}

template <class T>
class PortTerm final : public Term<T> {
 public:
  PortTerm(const Discretisation& space, const Surface& surface, const PortPattern& pattern,
           const PortLine& line, const std::optional<Band>& band, std::shared_ptr<Port::Circuit> circuit)
      : device_(space.device),
        summation_(device_),
        circuit_(std::move(circuit)),
        resistance_(line.resistance() / si::z0),
        own_conductance_(pattern.mode.family == PortMode::Family::lumped ? 0 : 1 / resistance_) {
    const ReferenceFace reference(space.element);
    std::vector<PortNode<T>> nodes;
    for (const SurfaceFace& own : surface.own_faces()) {
      const auto first = pattern.current.begin() + std::ssize(nodes);
      add_face(own.face, {first, first + space.element.face_node_count()}, reference, space, nodes);
    }
    nodes_ = Buffer<PortNode<T>>(device_, nodes);

    std::vector<PortPole> poles;
    for (const PortLine::Pole& pole : line.fit_termination(band)) {
      poles.push_back({pole.decay * space.scales.seconds(), pole.frequency * space.scales.seconds(),
                       pole.residue.real(), pole.residue.imag()});
    }
    poles_ = Buffer<PortPole>(device_, poles);
  }

  std::int64_t state_size() const override { return 2 * std::ssize(poles_); }
  StateTable state_table() const override {
    return {fmt::format("ports_{}", state_size()), {{{faces_.front().face, 0}}, {{state_size(), 1}}}};
  }
  std::vector<GhostFace> ghost_faces() const override { return faces_; }

  void set_ghosts(const TermInput<T>& input, EH<T>* ghosts) const override {
    const StepValue drive = input.varying([this](const StageTime& time) {
      double sum = 0;
      for (const Port::Circuit::Drive& each : circuit_->drives) {
        sum += each.amplitude * time.of(each.waveform);
      }
      return sum;
    });
    PortReading* const reading = circuit_->reading.data();
    summation_(std::ssize(nodes_), OpenVoltage<T>{nodes_.data(), input.fields}, &reading->open_voltage);
    for_each(device_, 1,
             PortCircuit<T>{resistance_, own_conductance_, coupling_, poles_.data(),
                            static_cast<int>(poles_.size()), drive, reading, input.state});
    for_each(device_, std::ssize(nodes_), PortGhosts<T>{nodes_.data(), reading, input.fields, ghosts});
  }

 private:
  void add_face(const LocalFace& face, std::vector<Vec3<double>> pattern, const ReferenceFace& reference,
                const Discretisation& space, std::vector<PortNode<T>>& nodes) {
    std::vector<LocalFace> sides{face};
    if (space.part.beyond(face).kind != Beyond::Kind::nothing) sides.push_back(space.part.other_side(face));
    const Triangle twin = space.part.triangle(face);
    const Tensor across = outer(twin.normal(), twin.normal());
    const Tensor along = Tensor::identity() + -1.0 * across;
    const double length = space.scales.metres();
    for (Vec3<double>& value : pattern) value = length * value;
    const std::vector<Vec3<double>> moments = reference.mass * pattern;

    const int count = space.element.face_node_count();
    for (int i = 0; i < count; ++i) {
      PortNode<T> node{.sides = {{}, {.ghost = -1}},
                       .normal = convert<T>(twin.normal()),
                       .pattern = convert<T>(pattern[i])};
      const Barycentric& at = space.element.nodes()[space.element.face_node(face.face, i)];
      Tensor admittance =
          own_conductance_ *
          bent_conductance(space.part.shape(space.part[face.element]).bending(at), twin.tangents());
      for (int side = 0; side < std::ssize(sides); ++side) {
        const double own = 1 / space.media.material(space.part[sides[side].element].regions).impedance();
        node.sides[side] = {space.tiling.slot(sides[side].element),
                            space.element.face_node(sides[side].face, i),
                            (static_cast<int>(faces_.size()) + side) * count + i, static_cast<T>(own)};
        admittance = admittance + own * along;
      }
      const Tensor response = along * inverse(admittance + across);
      const Vec3<double> test = twin.area() / (length * length) * (response * moments[i]);
      node.response = convert<T>(response);
      node.test = convert<T>(test);
      coupling_ += dot(test, pattern[i]);
      nodes.push_back(node);
    }
    for (const LocalFace& side : sides) faces_.push_back({side, true});
  }

  Device& device_;
  Summation summation_;
  std::shared_ptr<Port::Circuit> circuit_;
  double resistance_;
  double own_conductance_;
  double coupling_ = 0;
  std::vector<GhostFace> faces_;
  Buffer<PortNode<T>> nodes_;
  Buffer<PortPole> poles_;
};

void check_place(const PortSettings& settings, const Surface& surface, const Discretisation& space) {
  for (const SurfaceFace& own : surface.own_faces()) {
    if (!space.media.material(space.part[own.face.element].regions).is_layer) continue;
    throw InputError(surface.origin(),
                     "this port lies in the PML. A port absorbs by itself, so end the layer before it.");
  }
  if (settings.resistance) return;
  if (surface.has_interior_faces()) {
    throw InputError(
        surface.origin(),
        "a waveguide port must lie on the outside of the mesh. End the mesh there, or use a lumped port.");
  }
  if (!surface.medium() || !surface.medium()->is_isotropic()) {
    throw InputError(surface.origin(),
                     "a waveguide port must be filled with one isotropic medium. For a microstrip or a "
                     "partly filled guide, use a lumped port, or add a short uniform lead.");
  }
}

}  // namespace

Port::Port(Solver& solver, const PortSettings& settings, const std::optional<Band>& band)
    : settings_(settings) {
  const Discretisation& space = solver.space();
  const Surface surface(settings.surface, space);
  const bool is_own = !surface.own_faces().empty();
  const PortPattern pattern = space.ranks.make_together([&] {
    check_place(settings, surface, space);
    return is_own ? find_port_pattern(settings, surface, space) : PortPattern{};
  });
  const auto mode = from_message<PortMode>(
      space.ranks.first_of(is_own ? std::optional(to_message(pattern.mode)) : std::nullopt).value());
  line_.emplace(mode, surface.medium().value_or(Material{}), settings.resistance);
  space.ranks.together([&] {
    if (!is_own) return;
    circuit_ = std::make_shared<Circuit>(
        Circuit{&space.device, space.scales.metres(), Buffer<PortReading>::zeros(space.device, 1), {}});
    const int level = space.part[surface.own_faces().front().face.element].level;
    add_term<PortTerm>(solver.pipeline(), level, space, surface, pattern, line(), band, circuit_);
    for (const SurfaceFace& own : surface.own_faces()) elements_.push_back(own.face.element.value());
  });
}

void Port::drive(const Waveform& waveform, double watts) {
  const double hertz = waveform.as<Pulse>() != nullptr        ? waveform.as<Pulse>()->band.centre()
                       : waveform.as<RampedSine>() != nullptr ? waveform.as<RampedSine>()->frequency
                                                              : 0;
  const double gain =
      hertz > line().lowest_useful_frequency(hertz) ? 1 / std::abs(line().launched(hertz)) : 1;
  first_gain_ = first_gain_.value_or(gain);
  if (circuit_) {
    circuit_->drives.push_back(
        {waveform, gain * std::sqrt(8 * line().resistance() * watts) / circuit_->volts});
  }
}

void Port::stop_driving() {
  first_gain_.reset();
  if (circuit_) circuit_->drives.clear();
}

void Port::read(double* voltage_and_current) const {
  if (circuit_) {
    circuit_->device->stream().copy(voltage_and_current, circuit_->reading.data(), 2 * sizeof(double));
  }
}

}  // namespace curlew
