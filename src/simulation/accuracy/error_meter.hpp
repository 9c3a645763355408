#pragma once

#include "dg/dft/modal_content.hpp"
#include "monitors/participant.hpp"
#include "simulation/case.hpp"

namespace curlew::simulation {

/// Watches how well each element resolves one column's fields, at a few frequencies of the results.
class ErrorMeter final : public monitors::Participant {
 public:
  /// The errors of one element at one frequency, for a drive of cos ωt.
  struct ElementErrors {
    double energy = 0;       ///< in J
    double scheme = 0;       ///< the energy times the relative shift in frequency that the polynomials cause
    double geometry = 0;     ///< likewise, by the mesh's departure from the true surfaces
    double stray_power = 0;  ///< that the flux dissipates, or that an error scatters, in W
    double decay = 0;        ///< the factor by which one more degree would lower the errors
  };

  /// `displacements` are those of `find_displacements`, for this rank's elements. All must outlive it.
  ErrorMeter(const CaseSettings& settings, const dg::Solver& solver,
             const std::vector<double>& displacements);

  void plan(const monitors::TimeGrid& grid, Log& log) override;
  void observe(std::int64_t instant) override;
  void serialize(const checkpoint::State& state, const monitors::Pause& pause) override;
  std::string checkpoint_group(int /*number*/) const override { return "error_meter"; }

  const dg::Discretisation& space() const { return space_; }
  const std::vector<double>& hertz() const { return hertz_; }
  /// As [frequency][element]. It waits for the device.
  std::vector<std::vector<ElementErrors>> errors() const;
  /// The same for a monitor's own fields.
  std::vector<std::vector<ElementErrors>> errors_in(const monitors::Sensitivity& modes) const;

 private:
  ElementErrors errors_of(int index, double hertz, const dg::ModalContent::Energies& energies) const;
  bool is_at_a_point_source(const mesh::PartElement& element) const;

  const CaseSettings& settings_;
  const dg::Discretisation& space_;
  const std::vector<double>& displacements_;
  std::vector<double> hertz_;
  dg::ModalContent content_;
  monitors::TimeGrid grid_{};
  std::int64_t stride_ = 1;
  double start_ = 0;  // of the sums, in seconds
  std::vector<Complex> drives_;
};

}  // namespace curlew::simulation
