#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "dg/space/surface.hpp"
#include "em/ports/port_settings.hpp"
#include "em/ports/port_term.hpp"
#include "em/terminations/port_line.hpp"

namespace curlew::em {

/// How many pieces make up a port that mirror planes cut: magnetic ones into pieces in parallel, and electric
/// ones into pieces in series. The mesh has one.
struct PortPieces {
  /// All ranks must call it.
  PortPieces(const dg::Surface& surface, const dg::Discretisation& space);

  int count() const { return in_parallel * in_series; }
  /// Of their impedances.
  double whole_over_piece() const { return 1.0 * in_series / in_parallel; }

  int in_parallel = 1, in_series = 1;
  int model_copies;  ///< the same for the whole model
};

/// What a port or a lumped part takes from a field of one frequency, as time averages. They are for the piece
/// in the mesh.
struct PortUptake {
  double watts = 0;
  double joules = 0;  ///< in a lumped part's L and C
};

/// A port, which absorbs outgoing waves and may be driven, or a lumped part. A partition constraint must keep
/// its whole surface on one rank. A Port drives and reads one column of a batch.
class Port {
 public:
  /// `lead` is the length of uniform line in front of it, in metres.
  Port(PortSettings settings, PortModel model, const dg::Surface& surface, const PortPieces& pieces,
       double lead);
  /// Adds the terms of all the case's ports. All ranks must call it, before they drive or read a port.
  static void connect(std::vector<Port>& ports, dg::Solver& solver, const std::optional<Band>& band);

  const PortSettings& settings() const { return settings_; }
  const PortModel& model() const { return *model_; }
  const PortPieces& pieces() const { return pieces_; }
  /// One for each mode that it measures, of which the first are listed.
  const std::vector<PortLine>& lines() const { return lines_; }

  /// Whether its first mode travels, and no other can carry power away unmeasured.
  bool measures_all(double hertz) const;
  /// If modes may reach it that it does not match, the attenuation of the first, in nepers per metre.
  std::optional<double> stray_attenuation() const { return stray_attenuation_; }

  /// Empty except on the rank that owns the port.
  const std::vector<mesh::LocalFace>& faces() const { return faces_; }

  /// Adds an incident wave whose mean power is `watts` for a waveform of cos ωt at the centre of its band.
  /// The port's mirror images share in that power.
  void drive(int mode, const signal::Waveform& waveform, double watts);
  /// From now on it stands for the port in that column, where it removes any drive.
  void move_to_column(int column);

  /// The first drive's actual incident wave at a frequency, divided by the nominal one.
  Complex launched(int mode, double hertz) const {
    return first_gain_.value_or(1) * lines_[mode].launched(hertz);
  }

  /// Without any drive. All ranks must call it.
  PortUptake uptake_of(const dg::PhasorField& field, double hertz, const dg::Discretisation& space) const;

  /// Queues a copy of a mode's V and I as last used for the ghost states, in the solver's units. They are
  /// zero except on the owning rank.
  void read(int mode, double* voltage_and_current) const;
  /// The same for the signals of all the case's ports, in one copy.
  static void read_all(const std::vector<Port>& ports, double* voltages_and_currents);

 private:
  PortSettings settings_;
  std::shared_ptr<const PortModel> model_;
  PortPieces pieces_;
  std::vector<PortLine> lines_;
  std::vector<mesh::LocalFace> faces_;
  std::optional<double> stray_attenuation_, first_gain_;
  std::shared_ptr<PortSignals> signals_;
  SignalPlace place_;
  std::int64_t column_ = 0;
};

/// A port's mode in the order of S: the listed modes by port, and then the others.
struct NumberedLine {
  const Port* port;
  const PortLine* line;
  int first_signal;  ///< of the port, among those of all ports
};
std::vector<NumberedLine> numbered_lines(const std::vector<Port>& ports);

}  // namespace curlew::em
