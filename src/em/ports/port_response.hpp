#pragma once

#include <vector>

#include "core/matrix.hpp"
#include "em/ports/port_mode.hpp"

namespace curlew::em {

/// Precomputes PortCircuit's `response`, the solution of the circuit behind a port. See PortCircuit for the
/// symbols: `coupling` is κ, and `resistance` is R, in the solver's units.
std::vector<double> solve_port_circuit(const PortPattern& pattern, const Matrix& coupling, double resistance);

}  // namespace curlew::em
