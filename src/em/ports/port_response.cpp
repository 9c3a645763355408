#include "em/ports/port_response.hpp"

#include <Eigen/Dense>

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

}  // namespace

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

}  // namespace curlew::em
