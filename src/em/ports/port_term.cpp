#include "em/ports/port_term.hpp"

#include <fmt/format.h>

#include <Eigen/Dense>
#include <cmath>
#include <map>
#include <span>

#include "device/launch.hpp"
#include "dg/time/system.hpp"
#include "element/reference_face.hpp"
#include "em/ports/sheet_nodes.hpp"

namespace curlew::em {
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

/// Precomputes a `response` of PortCircuits, the solution of the circuit behind a port. See port_circuit.hpp
/// for the symbols: `coupling` is κ, and `resistance` is R, in the solver's units.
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

/// One GPU thread adds up a slice of nodes, and another all the slices. This many balance their times.
int slices_for(int nodes, int patterns) {
  constexpr double sums_per_node = 24;  // in the time that it takes to read one
  return std::min(nodes, static_cast<int>(std::ceil(std::sqrt(sums_per_node * nodes / patterns))));
}

/// The constants of some ports, on the host, one port after another.
template <class T>
struct PortTables {
  std::vector<PortPlace> places;
  SheetNodes<T> sheet;
  std::vector<Vec3<T>> patterns, tests;
  std::vector<int> port_of_sum;
  std::vector<double> responses;
  std::vector<PortPole> poles;
  int pattern_count = 0;

  void add(const PortSheet& port, const dg::Discretisation& space) {
    const auto size_of = [](const auto& list) { return static_cast<int>(list.size()); };
    const int index = size_of(places), first_node = size_of(sheet.nodes);
    const double resistance = port.resistance / si::z0;
    const double conductance = port.pattern.mode.family == PortMode::Family::lumped ? 0 : 1 / resistance;
    for (const mesh::LocalFace& face : port.faces) sheet.add(face, conductance, space);
    for (PortNode<T>& node : std::span(sheet.nodes).subspan(first_node)) node.port = index;

    const int nodes = size_of(sheet.nodes) - first_node, own_patterns = size_of(port.pattern.currents);
    const int slices = slices_for(nodes, own_patterns);
    places.push_back({port.number, first_node, nodes, pattern_count, own_patterns, size_of(patterns),
                      size_of(port_of_sum), slices, size_of(responses), resistance});
    pattern_count += own_patterns;
    port_of_sum.insert(port_of_sum.end(), std::int64_t{own_patterns} * slices, index);

    const Matrix coupling = add_patterns(port.pattern, std::span(sheet.weights).subspan(first_node), space);
    const std::vector<double> response = solve_port_circuit(port.pattern, coupling, resistance);
    responses.insert(responses.end(), response.begin(), response.end());
    for (const PortLine::Pole& pole : port.termination) {
      poles.push_back({pole.decay * space.scales.seconds(), pole.frequency * space.scales.seconds(),
                       pole.residue.real(), pole.residue.imag()});
    }
  }

 private:
  /// Returns the patterns' coupling, κ.
  Matrix add_patterns(const PortPattern& pattern, std::span<const Tensor> weights,
                      const dg::Discretisation& space) {
    const element::ReferenceFace reference(space.element);
    const int per_face = space.element.face_node_count();
    const double length = space.scales.metres();
    const auto count = static_cast<int>(pattern.currents.size());
    Matrix coupling(count, count);
    for (int row = 0; row < count; ++row) {
      const std::vector<Vec3<double>>& own = pattern.currents[row];
      for (std::int64_t node = 0; node < std::ssize(own);) {
        const auto first = own.begin() + node;
        for (const Vec3<double>& moment : reference.mass* std::vector(first, first + per_face)) {
          const Vec3<double> test = weights[node] * (length * moment);
          for (int column = 0; column < count; ++column) {
            coupling(row, column) += length * dot(test, pattern.currents[column][node]);
          }
          tests.push_back(convert<T>(test));
          patterns.push_back(convert<T>(length * own[node++]));
        }
      }
    }
    return coupling;
  }
};

template <class T>
class PortTerm final : public dg::Term<T> {
 public:
  PortTerm(const dg::Discretisation& space, const std::vector<const PortSheet*>& ports,
           std::shared_ptr<PortSignals> signals)
      : device_(space.device),
        signals_(std::move(signals)),
        poles_per_port_(std::ssize(ports.front()->termination)) {
    PortTables<T> tables;
    for (const PortSheet* port : ports) {
      tables.add(*port, space);
      numbers_.push_back(port->number);
      first_faces_.push_back(port->faces.front());
    }
    faces_ = tables.sheet.faces;
    pattern_count_ = tables.pattern_count;
    places_ = {device_, tables.places};
    nodes_ = {device_, tables.sheet.nodes};
    patterns_ = {device_, tables.patterns};
    tests_ = {device_, tables.tests};
    port_of_sum_ = {device_, tables.port_of_sum};
    responses_ = {device_, tables.responses};
    poles_ = {device_, tables.poles};

    const auto in_each_column = [&](std::size_t count) {
      return device::Buffer<double>(device_, count * space.scheme.columns);
    };
    sums_ = in_each_column(port_of_sum_.size());
    open_voltages_ = in_each_column(pattern_count_);
    injected_ = in_each_column(pattern_count_);
    drives_ = in_each_column(ports.size());
  }

  std::int64_t state_size() const override { return 2 * std::ssize(poles_); }
  dg::StateTable state_table() const override {
    const std::int64_t each = 2 * poles_per_port_;
    const auto start_of = [&](int port) { return port * each; };
    return {fmt::format("ports_{}", each), checkpoint::RowLayout::of(first_faces_, start_of, {{each, 1}})};
  }
  std::vector<dg::GhostFace> ghost_faces() const override { return faces_; }

  void set_ghosts(const dg::TermInput<T>& input, const kernels::Ghosts<T>& ghosts) const override {
    const double* const drives = input.varying(
        device_, drives_,
        [this](const kernels::StageTime& time, std::span<double> values) { add_drives(time, values); });
    const std::int64_t ports = std::ssize(places_), sums = std::ssize(port_of_sum_);
    input.launch(device_, sums,
                 OpenVoltages<T>{places_.data(), port_of_sum_.data(), nodes_.data(), tests_.data(),
                                 input.fields, sums, sums_.data()});
    input.launch(device_, ports,
                 PortCircuits<T>{places_.data(), ports, pattern_count_, sums, responses_.data(), sums_.data(),
                                 open_voltages_.data(), injected_.data(), poles_.data(), poles_per_port_,
                                 drives, signals_->readings.data(), signals_->port_count, input.state});
    input.launch(device_, std::ssize(nodes_),
                 PortGhosts<T>{nodes_.data(), places_.data(), patterns_.data(), pattern_count_,
                               injected_.data(), input.fields, ghosts});
  }

 private:
  /// The values are [column][port].
  void add_drives(const kernels::StageTime& time, std::span<double> values) const {
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::size_t column = i / numbers_.size();
      for (const PortSignals::Drive& drive :
           signals_->drives[column * signals_->port_count + numbers_[i % numbers_.size()]]) {
        values[i] += drive.amplitude * time.of(drive.waveform);
      }
    }
  }

  device::Device& device_;
  std::shared_ptr<PortSignals> signals_;
  std::int64_t poles_per_port_, pattern_count_;
  std::vector<int> numbers_;
  std::vector<mesh::LocalFace> first_faces_;  // which stand for the ports in a checkpoint
  std::vector<dg::GhostFace> faces_;

  device::Buffer<PortPlace> places_;
  device::Buffer<PortNode<T>> nodes_;
  device::Buffer<Vec3<T>> patterns_, tests_;
  device::Buffer<int> port_of_sum_;
  device::Buffer<double> responses_;
  device::Buffer<PortPole> poles_;
  device::Buffer<double> sums_, open_voltages_, injected_, drives_;  // scratch space
};

}  // namespace

void add_port_terms(dg::Solver& solver, const std::vector<PortSheet>& sheets,
                    const std::shared_ptr<PortSignals>& signals) {
  const dg::Discretisation& space = solver.space();
  std::map<std::pair<int, std::size_t>, std::vector<const PortSheet*>> groups;
  for (const PortSheet& sheet : sheets) {
    groups[{space.part[sheet.faces.front().element].level, sheet.termination.size()}].push_back(&sheet);
  }
  for (const auto& [kind, ports] : groups) add_term<PortTerm>(solver, kind.first, space, ports, signals);
}

}  // namespace curlew::em
