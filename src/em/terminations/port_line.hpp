#pragma once

#include <memory>

#include "em/terminations/port_model.hpp"

namespace curlew::em {

/// One mode of a port as a semi-infinite line, in SI. V and I are its amplitudes of E and H.
class PortLine {
 public:
  /// `whole_over_piece` scales the impedance of a line that mirror planes cut.
  PortLine(std::shared_ptr<const PortModel> model, int mode, double whole_over_piece = 1)
      : model_(std::move(model)),
        mode_(mode),
        shape_factor_(model_->shape_factor * (table().has_cutoff ? 1 : whole_over_piece)) {}

  const ModeTable& table() const { return model_->modes[mode_]; }
  bool is_listed() const { return mode_ < model_->listed; }

  /// V over I in a travelling wave.
  Complex impedance(double hertz) const { return table().impedance(hertz); }
  /// The reported impedance: the wave impedance of a mode with a cutoff, or else that of power and current.
  Complex line_impedance(double hertz) const { return shape_factor_ * impedance(hertz); }
  double shape_factor() const { return shape_factor_; }

  /// In Hz.
  double cutoff() const { return table().cutoff; }
  /// Around the cutoff waves are very slow or evanescent, so convergence tests and checks mean little.
  double lowest_useful_frequency() const { return cutoff_margin * cutoff(); }
  bool travels(double hertz) const { return hertz > lowest_useful_frequency(); }
  bool is_near_cutoff(double hertz) const { return !travels(hertz) && cutoff_margin * hertz > cutoff(); }

  /// The shares of the signals' V in this mode's, and of their I.
  std::array<std::vector<Complex>, 2> weights(double hertz) const;

  /// The power wave that a drive launches, over the one that it would launch into the port's resistance.
  Complex launched(double hertz) const;
  /// The share of an outgoing wave that the termination sends back, in any shape.
  double echo(double hertz) const;

 private:
  /// Of an outgoing wave of 1 V: the signals' leaving waves and their entering ones, each followed by zero
  /// drives.
  std::array<std::vector<Complex>, 2> waves(double hertz) const;

  static constexpr double cutoff_margin = 1.02;

  std::shared_ptr<const PortModel> model_;
  int mode_;
  double shape_factor_;
};

}  // namespace curlew::em
