#pragma once

#include "simulation/model/field_simulation.hpp"
#include "support/open_cases.hpp"

namespace curlew::test {

/// A case that is set up on the CPU as for a run, and never stepped. All of `ranks` must build it.
class Assembled {
 public:
  Assembled(const Model& model, const std::string& toml, std::vector<std::string> overrides = {},
            const Communicator& ranks = Communicator::world())
      : folder_(ranks) {
    overrides.push_back("mesh.file='" + folder_.write("model.msh", model.text).string() + "'");
    overrides.emplace_back("solver.backend=cpu");
    run_.emplace(load_case(folder_.write("case.toml", toml), overrides, ranks), ranks, log_);
  }

  FieldSimulation& run() { return *run_; }
  Pulse pulse() const { return run_->settings().em.sources.at(0).waveform.chosen_shape().value(); }
  bool has_the_given_pulse() const { return pulse() == Pulse{pulse().band}; }
  /// The pulse's spectrum, over its weakest in the band.
  double level_at(double hertz) const {
    const Pulse own = pulse();
    return own.spectrum(hertz) / std::min(own.spectrum(own.band.low), own.spectrum(own.band.high));
  }

 private:
  ScratchFolder folder_;
  Log log_;
  std::optional<FieldSimulation> run_;
};

}  // namespace curlew::test
