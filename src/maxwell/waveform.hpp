#pragma once

#include <memory>
#include <optional>
#include <variant>

#include "core/band.hpp"
#include "core/formula.hpp"
#include "maxwell/waveform_survey.hpp"

namespace curlew {

/// A sine under a Gaussian of height 1, whose spectrum has fallen to about a third at the band's edges. It is
/// odd about its middle, so it leaves no charge behind.
struct Pulse {
  Band band;
  double edge_deviations = 1.5;  ///< how far out on the Gaussian of the spectrum the band's edges lie
  bool is_baseband = false;      ///< a cosine instead, whose spectrum is as strong down to 0 Hz

  /// A port drains the charge that a baseband pulse leaves, so it gets one where the band is wide. The odd
  /// one would have little at the low edge.
  static Pulse for_ports(const Band& band);

  /// A longer one, with nothing near 0 Hz, so that a copy with a lag has just that lag at every frequency.
  /// There is none for a very wide band.
  static std::optional<Pulse> for_any_lag(const Band& band);

  /// `lag` holds back the phase of the sine.
  double operator()(double seconds, double lag = 0) const;
  /// It is zero from then on.
  double duration() const;
  /// Nothing is left of its spectrum above this.
  double highest_frequency() const;

  bool operator==(const Pulse&) const = default;
};

/// sin(ωt) once the ramp is over. The ramp is put on the charge, which so swings about zero from the start.
struct RampedSine {
  double frequency;
  double ramp;  ///< in seconds

  double operator()(double seconds, double lag = 0) const;
  bool operator==(const RampedSine&) const = default;
};

/// A source's course in time. Each thread needs a copy of its own.
class Waveform {
 public:
  using Kind = std::variant<Pulse, RampedSine, Formula>;

  Waveform(Kind kind, Origin origin) : kind_(std::move(kind)), origin_(std::move(origin)) {}

  /// A formula takes no lag.
  double operator()(double seconds, double lag = 0) const;
  bool operator==(const Waveform& other) const { return kind_ == other.kind_; }

  /// Null if it is of another kind.
  template <class Wanted>
  const Wanted* as() const {
    return std::get_if<Wanted>(&kind_);
  }
  const Origin& origin() const { return origin_; }
  /// The frequencies that it is meant to drive. A formula does not say.
  std::optional<Band> band() const;

  /// The time from which it stays negligible, as far as a run of this length shows. It is beyond the run's
  /// end, and may be infinite, if there is none.
  double quiet_from(double end_time, double step) const;
  /// The same for a run with such steps. A formula's jumps are rounded off over about a step, so that they
  /// count at their true times, and not at those of the nearest stage.
  Waveform in_steps_of(double step, double end_time) const;
  /// Once it is for a run: the longest step that follows it. Only a formula asks for one.
  double longest_step() const { return survey_ ? std::max(survey_->longest_step, rounding_) : INFINITY; }
  /// Throws an InputError if it is not finite at some step of such a run, or zero at all of them.
  void check(double end_time, double step) const;

 private:
  double rounded(Formula& formula, double seconds) const;

  mutable Kind kind_;  // a formula keeps its arguments
  Origin origin_;
  std::shared_ptr<const WaveformSurvey> survey_;
  double rounding_ = 0;  // in seconds
};

}  // namespace curlew
