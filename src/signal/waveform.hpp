#pragma once

#include <memory>
#include <optional>
#include <variant>

#include "core/band.hpp"
#include "core/formula.hpp"
#include "signal/waveform_survey.hpp"

namespace curlew::signal {

/// A Gaussian-modulated sine of height 1. By default, its spectrum falls to about a third at the band's
/// edges. It is odd about its centre, so it leaves no static charge behind.
struct Pulse {
  Band band;                                ///< the frequencies that it is meant to drive
  double carrier = band.centre();           ///< in Hz
  double spread = band.half_width() / 1.5;  ///< the standard deviation of its spectrum, in Hz
  bool is_baseband = false;  ///< whether it is a cosine, whose spectrum stays strong down to DC

  /// Ports get a baseband pulse if the band is wide, where the odd pulse would be weak at the low edge. A
  /// port drains the charge that it leaves.
  static Pulse for_ports(const Band& band);

  /// A longer pulse with no content near DC, so that a lagged copy has the same phase lag at all frequencies.
  /// Empty for a very wide band.
  static std::optional<Pulse> for_any_lag(const Band& band);

  /// `lag` delays the phase of the carrier, in radians.
  double operator()(double seconds, double lag = 0) const;
  /// The time after which the pulse is zero.
  double duration() const;
  /// The frequency above which the spectrum is negligible.
  double highest_frequency() const;
  /// The magnitude of the spectrum, whose peak is about 1.
  double spectrum(double hertz) const;
  /// Where the spectrum exceeds about 1% of its peak.
  Band strong_band() const;
  /// Whether it has as little near DC as one that `for_any_lag` gives.
  bool suits_any_lag() const;

  bool operator==(const Pulse&) const = default;
  friend void serialize(auto& archive, Pulse& own) {
    archive(own.band, own.carrier, own.spread, own.is_baseband);
  }
};

/// A sine with a smooth turn-on. The ramp is applied to its integral, the charge, so no DC offset is left.
struct RampedSine {
  double frequency;
  double ramp;  ///< in seconds

  double operator()(double seconds, double lag = 0) const;
  bool operator==(const RampedSine&) const = default;
};

/// A source's time signal.
class Waveform {
 public:
  using Kind = std::variant<Pulse, RampedSine, Formula>;

  Waveform(Kind kind, Origin origin) : kind_(std::move(kind)), origin_(std::move(origin)) {}

  /// A formula ignores `lag`.
  double operator()(double seconds, double lag = 0) const;
  bool operator==(const Waveform& other) const { return kind_ == other.kind_; }

  /// Null if it is of another kind.
  template <class Wanted>
  const Wanted* as() const {
    return std::get_if<Wanted>(&kind_);
  }
  const Origin& origin() const { return origin_; }
  /// The frequencies that the waveform is meant to drive. Empty for a formula.
  std::optional<Band> band() const;

  /// Whether it goes on for ever at one frequency.
  bool is_steady() const { return as<RampedSine>() != nullptr; }
  /// Whether its spectrum stays strong down to DC.
  bool is_baseband() const { return as<Pulse>() != nullptr && as<Pulse>()->is_baseband; }
  /// The shape that curlew chose for it from a band, which a resumed run must keep.
  std::optional<Pulse> chosen_shape() const {
    return as<Pulse>() != nullptr ? std::optional(*as<Pulse>()) : std::nullopt;
  }
  /// The jumps and the fastest changes up to `end_time`. Empty if the waveform is smooth by design.
  std::optional<WaveformSurvey> survey(double end_time, double step) const;

  /// The time after which the waveform is either steady or negligible, as `quiet_from` judges it.
  double settled_from(double end_time, double step) const {
    return is_steady() ? as<RampedSine>()->ramp : quiet_from(end_time, step);
  }
  /// The time after which the waveform stays negligible, judged up to `end_time`. If there is none, the
  /// result exceeds `end_time`, and may be infinite.
  double quiet_from(double end_time, double step) const;
  /// The waveform prepared for a run with this time step. A formula's jumps are smoothed over about a step,
  /// so that they act at their true times and not at those of the nearest stage.
  Waveform in_steps_of(double step, double end_time) const;
  /// The longest time step that resolves the waveform. It is finite only for a formula, after `in_steps_of`.
  double longest_step() const { return survey_ ? std::max(survey_->longest_step, rounding_) : INFINITY; }
  /// Throws an InputError if it is not finite at some step of such a run, or zero at all of them.
  void check(double end_time, double step) const;

 private:
  double rounded(const Formula& formula, double seconds) const;

  Kind kind_;
  Origin origin_;
  std::shared_ptr<const WaveformSurvey> survey_;
  double rounding_ = 0;  // the width over which jumps are smoothed, in seconds
};

}  // namespace curlew::signal
