// The far field of an array whose ports are driven together, as a weighted sum of the ports' turns.
#pragma once

#include <vector>

#include "checkpoint/state.hpp"
#include "config/table.hpp"
#include "dg/dft/surface_spectra.hpp"
#include "em/ports/port_spectra.hpp"
#include "em/sources/em_settings.hpp"

namespace curlew::monitors {

std::vector<config::Key> beam_keys();
/// The incident power wave of each turn, in √W. It is empty if the table gives neither of the keys.
std::vector<Complex> read_beam_weights(const config::Table& table, const em::EmSettings& em);

/// Fields and the ports' waves are linear in the drive, so they add up. Powers do not, and follow from the
/// sums.
struct ArrayBeam {
  using Fields = std::vector<dg::SurfaceSpectra::ComplexVector>;
  using Ports = std::vector<std::vector<em::PortPhasors>>;

  int turns = 0;  ///< that have been added
  Fields fields;  ///< [frequency][direction]
  Ports ports;    ///< [frequency][port]

  void add(Complex weight, const Fields& own_fields, const Ports& own_ports);
  void serialize(const checkpoint::State& state);
};

}  // namespace curlew::monitors
