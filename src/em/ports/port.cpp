#include "em/ports/port.hpp"

#include <fmt/format.h>

#include <Eigen/Dense>

#include "device/launch.hpp"
#include "dg/time/system.hpp"
#include "element/reference_face.hpp"
#include "em/ports/port_circuit.hpp"
#include "em/ports/port_settings.hpp"
#include "em/ports/sheet_nodes.hpp"
#include "parallel/archive.hpp"

namespace curlew::em {

/// The state that a port shares with its term, in the solver's units.
struct Port::Circuit {
  struct Drive {
    signal::Waveform waveform;
    double amplitude;
  };

  device::Device* device;
  double volts;  ///< the unit of V
  device::Buffer<PortReading> reading;
  std::vector<Drive> drives;
};

namespace {

/// One equation per pattern:  on_voltages V + on_currents J = (incident wave, 0, 0, ...).
struct CircuitEquations {
  Eigen::MatrixXd on_voltages, on_currents;
};

CircuitEquations equations_of(const PortPattern& pattern, double resistance) {
  const auto count = std::ssize(pattern.currents);
  CircuitEquations circuit{Eigen::MatrixXd::Zero(count, count),
                           resistance * Eigen::MatrixXd::Identity(count, count)};
  if (pattern.mode.family == PortMode::Family::lumped) {
    // The branches have one voltage, and their currents add up.
    circuit.on_voltages.setIdentity();
    circuit.on_voltages.col(0).tail(count - 1).setConstant(-1);
    circuit.on_currents.setZero();
    circuit.on_currents.row(0).setConstant(resistance);
  } else if (count == 2) {
    // The patterns are a TEM mode's h and e. The sheet must act only on E - V e and put no current into the
    // mode, so its current is  I h + (1 - h ∫e·) (E - V e) / R,  which is passive and reciprocal.
    circuit.on_voltages << 1 + pattern.square_of_field, -1, -1, 0;
  }
  // With a single pattern, a guide's sheet is already its matched load.
  return circuit;
}

/// Precomputes PortCircuit's `response`, the solution of the circuit behind a port. See PortCircuit for the
/// symbols: `coupling` is κ, and `resistance` is R, in the solver's units.
std::vector<double> solve_port_circuit(const PortPattern& pattern, const Matrix& coupling,
                                       double resistance) {
  const int count = coupling.rows();
  const Eigen::MatrixXd kappa =
      Eigen::MatrixXd::NullaryExpr(count, count, [&](Eigen::Index row, Eigen::Index column) {
        return coupling(static_cast<int>(row), static_cast<int>(column));
      });
  const CircuitEquations circuit = equations_of(pattern, resistance);
  Eigen::MatrixXd loads(count, count + 1);
  loads << -circuit.on_voltages, Eigen::VectorXd::Unit(count, 0);
  const Eigen::MatrixXd injected =
      (circuit.on_voltages * kappa + circuit.on_currents).partialPivLu().solve(loads);

  Eigen::MatrixXd by_columns(count + 1, count + 1);
  by_columns << injected.transpose(), (kappa.row(0) * injected).transpose();
  by_columns(0, count) += 1;
  return {by_columns.data(), by_columns.data() + by_columns.size()};
}

template <class T>
class PortTerm final : public dg::Term<T> {
 public:
  PortTerm(const dg::Discretisation& space, const dg::Surface& surface, const PortPattern& pattern,
           const PortLine& line, const std::optional<Band>& band, std::shared_ptr<Port::Circuit> circuit)
      : device_(space.device),
        summation_(device_),
        circuit_(std::move(circuit)),
        resistance_(line.resistance() / si::z0),
        pattern_count_(static_cast<int>(pattern.currents.size())),
        open_voltages_(device_, pattern.currents.size()),
        injected_(device_, pattern.currents.size()) {
    const double conductance = pattern.mode.family == PortMode::Family::lumped ? 0 : 1 / resistance_;
    SheetNodes<T> sheet;
    for (const dg::SurfaceFace& own : surface.own_faces()) sheet.add(own.face, conductance, space);
    faces_ = sheet.faces;
    nodes_ = device::Buffer<PortNode<T>>(device_, sheet.nodes);
    add_patterns(pattern, sheet.weights, space);

    std::vector<PortPole> poles;
    for (const PortLine::Pole& pole : line.fit_termination(band)) {
      poles.push_back({pole.decay * space.scales.seconds(), pole.frequency * space.scales.seconds(),
                       pole.residue.real(), pole.residue.imag()});
    }
    poles_ = device::Buffer<PortPole>(device_, poles);
  }

  std::int64_t state_size() const override { return 2 * std::ssize(poles_); }
  dg::StateTable state_table() const override {
    return {fmt::format("ports_{}", state_size()), {{{faces_.front().face, 0}}, {{state_size(), 1}}}};
  }
  std::vector<dg::GhostFace> ghost_faces() const override { return faces_; }

  void set_ghosts(const dg::TermInput<T>& input, EH<T>* ghosts) const override {
    const kernels::StepValue drive = input.varying([this](const kernels::StageTime& time) {
      double sum = 0;
      for (const Port::Circuit::Drive& each : circuit_->drives) {
        sum += each.amplitude * time.of(each.waveform);
      }
      return sum;
    });
    const std::int64_t count = std::ssize(nodes_);
    for (int i = 0; i < pattern_count_; ++i) {
      summation_(count, OpenVoltage<T>{nodes_.data(), tests_.data() + i * count, input.fields},
                 open_voltages_.data() + i);
    }
    for_each(device_, 1,
             PortCircuit<T>{resistance_, pattern_count_, response_.data(), open_voltages_.data(),
                            injected_.data(), poles_.data(), static_cast<int>(poles_.size()), drive,
                            circuit_->reading.data(), input.state});
    for_each(device_, count,
             PortGhosts<T>{nodes_.data(), count, patterns_.data(), pattern_count_, injected_.data(),
                           input.fields, ghosts});
  }

 private:
  void add_patterns(const PortPattern& pattern, const std::vector<Tensor>& weights,
                    const dg::Discretisation& space) {
    const element::ReferenceFace reference(space.element);
    const int per_face = space.element.face_node_count();
    const double length = space.scales.metres();
    std::vector<Vec3<T>> patterns, tests;
    Matrix coupling(pattern_count_, pattern_count_);
    for (int row = 0; row < pattern_count_; ++row) {
      const std::vector<Vec3<double>>& own = pattern.currents[row];
      for (std::int64_t node = 0; node < std::ssize(own);) {
        const auto first = own.begin() + node;
        for (const Vec3<double>& moment : reference.mass* std::vector(first, first + per_face)) {
          const Vec3<double> test = weights[node] * (length * moment);
          for (int column = 0; column < pattern_count_; ++column) {
            coupling(row, column) += length * dot(test, pattern.currents[column][node]);
          }
          tests.push_back(convert<T>(test));
          patterns.push_back(convert<T>(length * own[node++]));
        }
      }
    }
    patterns_ = device::Buffer<Vec3<T>>(device_, patterns);
    tests_ = device::Buffer<Vec3<T>>(device_, tests);
    response_ = device::Buffer<double>(device_, solve_port_circuit(pattern, coupling, resistance_));
  }

  device::Device& device_;
  device::Summation summation_;
  std::shared_ptr<Port::Circuit> circuit_;
  double resistance_;
  int pattern_count_;
  device::Buffer<double> open_voltages_, injected_, response_;
  device::Buffer<Vec3<T>> patterns_, tests_;  // [pattern][node]
  std::vector<dg::GhostFace> faces_;
  device::Buffer<PortNode<T>> nodes_;
  device::Buffer<PortPole> poles_;
};

void check_place(const PortSettings& settings, const dg::Surface& surface, const dg::Discretisation& space) {
  for (const dg::SurfaceFace& own : surface.own_faces()) {
    if (!space.media.material(space.part[own.face.element].regions).is_pml) continue;
    throw InputError(surface.origin(),
                     "this port lies in the PML. A port absorbs by itself, so end the PML before it.");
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

Port::Port(dg::Solver& solver, const PortSettings& settings, const dg::Surface& surface,
           const std::optional<PortBranches>& branches, const std::optional<Band>& band)
    : settings_(settings) {
  const dg::Discretisation& space = solver.space();
  const bool is_own = !surface.own_faces().empty();
  const PortPattern pattern = space.ranks.make_together([&] {
    check_place(settings, surface, space);
    return is_own ? find_port_pattern(settings, surface, branches, space) : PortPattern{};
  });
  const auto mode = parallel::from_message<PortMode>(
      space.ranks.first_of(is_own ? std::optional(parallel::to_message(pattern.mode)) : std::nullopt)
          .value());
  line_.emplace(mode, surface.medium().value_or(dg::Material{}), settings.resistance);
  space.ranks.together([&] {
    if (!is_own) return;
    circuit_ = std::make_shared<Circuit>(Circuit{
        &space.device, space.scales.metres(), device::Buffer<PortReading>::zeros(space.device, 1), {}});
    const int level = space.part[surface.own_faces().front().face.element].level;
    add_term<PortTerm>(solver, level, space, surface, pattern, line(), band, circuit_);
    for (const dg::SurfaceFace& own : surface.own_faces()) elements_.push_back(own.face.element.value());
  });
}

void Port::drive(const signal::Waveform& waveform, double watts) {
  const double hertz = waveform.band() ? waveform.band()->centre() : 0;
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

}  // namespace curlew::em
