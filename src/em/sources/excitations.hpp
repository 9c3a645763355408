#pragma once

#include <optional>
#include <vector>

#include "em/ports/port.hpp"
#include "em/ports/port_settings.hpp"
#include "em/sources/source.hpp"
#include "em/sources/tfsf_source.hpp"

namespace curlew::em {

class Bunch;

/// The excitations of one column of a run: currents, plane waves and ports.
struct Excitations {
  explicit Excitations(std::vector<Port> own_ports);

  /// Adds the sources' terms, once. All ranks must call it.
  void add_sources(dg::Solver& solver, const std::vector<SourceSettings>& sources, Log& log);

  /// Drives a column with a turn's source, in place of whatever port or plane wave drove it before. The
  /// source must be of the kind that these were made with. All ranks must call it.
  Excitations in_column(dg::Solver& column, const SourceSettings& source, Log& log) const;

  std::vector<Port> ports;                  ///< and then the lumped parts
  std::vector<PlaneWaveDrive> plane_waves;  ///< all share one TF/SF surface
  std::optional<TfsfSource> tfsf;
  std::shared_ptr<Bunch> bunch;
  int current_count = 0;

  /// The first source's delivered amplitude over its nominal one, for cos ωt. `port` is its port, if any.
  std::complex<double> delivered(const std::optional<PortMode>& port, double hertz) const;

  bool drives_ports_alone() const { return current_count == 0 && !tfsf; }

  /// This rank's elements in which the excitations deposit charge.
  std::vector<int> driven_elements;
};

}  // namespace curlew::em
