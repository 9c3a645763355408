#pragma once

#include <span>

#include "dg/dft/modal_content.hpp"
#include "em/sources/em_settings.hpp"
#include "em/sources/excitations.hpp"
#include "monitors/participant.hpp"
#include "results/dataset.hpp"

namespace curlew::monitors {

/// A spectral result's own error estimates. Each is a relative error that should be near 0, and is empty
/// where it does not apply.
struct SpectralReport {
  std::string name;
  double truncation_error = 0;
  std::optional<double> power_balance, reciprocity, passivity;
  std::optional<double> numerical_loss;  ///< the largest share of the incident power that was given back
  /// Named quantities with one value per frequency.
  std::vector<std::pair<std::string, std::vector<double>>> series;

  void add_to(results::Json& summary) const;

  friend void serialize(auto& archive, SpectralReport& own) {
    archive(own.name, own.truncation_error, own.power_balance, own.reciprocity, own.passivity, own.series);
  }
};

/// A mode, and a neighbour that the mesh's error could mix into it.
struct CloseModes {
  int mode;
  double distance;  ///< between their complex frequencies, relative to the first
  /// The neighbour's loss in the walls, and their mutual loss, over the mode's own.
  double other_loss, mutual_loss;
};

/// How a result of one turn feels the errors of the fields.
struct Sensitivity {
  std::vector<double> hertz;  ///< ascending
  /// At each, the power that would have to go astray to change the result's amplitude by its peak, for a
  /// drive of cos ωt. It is empty for modes, and for the fields themselves.
  std::vector<double> watts;
  bool is_undamped = false;  ///< whether the scheme's damping has been taken out
  double of_the_ports = 0;   ///< the error by what the ports fail to match, which no finer mesh would lower
  /// Of modes whose fields are known, as [frequency][element]. The run's own fields then say nothing.
  std::vector<std::vector<dg::ModalContent::Energies>> contents;
  std::vector<CloseModes> close_modes;
};

/// A participant that watches the fields, and has a result.
class Monitor : public Participant {
 public:
  /// Unless the result streams to its file, the root has its values once the monitor is closed.
  const results::Dataset& result() const { return result_; }
  /// The same for any tables of its own that have other axes.
  virtual std::vector<results::Dataset> further_results() const { return {}; }
  /// Once it is closed: whether the run has ended with its result incomplete. The monitor has said why.
  virtual bool has_given_up() const { return false; }
  /// Valid once the monitor is closed.
  virtual std::optional<SpectralReport> report() const { return std::nullopt; }
  /// Likewise. A result without one gets no estimate of its error.
  virtual std::optional<Sensitivity> sensitivity() const { return std::nullopt; }

 protected:
  explicit Monitor(results::Dataset result) : result_(std::move(result)) {}

  const std::string& name() const { return result_.name; }
  results::Dataset& own_result() { return result_; }

 private:
  results::Dataset result_;
};

/// The result of a monitor that writes only frames of the fields.
results::Dataset frames_dataset(const std::string& name, bool grows_during_the_run);

/// The particle diagnostics that monitors may use. Each call queues this rank's share, into pinned memory.
class ParticleMeters {
 public:
  virtual ~ParticleMeters() = default;

  virtual void measure_kinetic_energy(double* joules) = 0;
  /// Whether the census has a fourth column, for the error in Gauss's law.
  virtual bool drive_the_field() const = 0;
  /// Counts the particles injected, alive and absorbed. All ranks must call it. It may wait for the device.
  virtual void take_census(double* row) = 0;
};

/// The parts of a run that monitors observe. They must all outlive the monitors.
struct Subject {
  const em::EmSettings& em;
  const dg::Solver& solver;
  const em::Excitations& excitations;
  ParticleMeters* particles;  ///< may be null
  /// All turns of the run, if it has any. The members above are those of the one at index `turn`.
  std::span<const em::Turn> turns;
  int turn = 0;
  /// A resumed run keeps the sums of the checkpoint format in which it started.
  int started_in_format = checkpoint::State::format_version;
  bool leads_its_pass = true;  ///< whether no earlier turn advances with this one, on any ranks
  std::optional<Band> band;    ///< of the whole case

  const dg::Discretisation& space() const { return solver.space(); }
  /// The upper limit of the fields' spectrum, if it is known.
  std::optional<double> highest_frequency_present() const;
};

/// The keys that any monitor may have.
struct MonitorSettings {
  std::string name;
  std::optional<double> every;  ///< in seconds
};

}  // namespace curlew::monitors
