#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/complex.hpp"
#include "core/serialize.hpp"

namespace curlew::em {

/// A mode at one frequency, as a transmission line. Its fields are E = V e and H × n = I h, with ∫ e · h = 1.
struct ModeSample {
  Complex inductance, capacitance;  ///< per length, over μ0 and ε0. One is negative below the cutoff.
  std::vector<Complex> e, h;        ///< as multiples of the port's patterns
  std::vector<Complex> currents;    ///< on each signal conductor, for I = 1

  friend void serialize(auto& archive, ModeSample& own) {
    archive(own.inductance, own.capacitance, own.e, own.h, own.currents);
  }
};

/// One mode of a port against frequency, in SI.
struct ModeTable {
  std::string name;         ///< for the log, such as "TE" or "differential"
  bool has_cutoff = false;  ///< a TEM or quasi-TEM mode has none
  /// A diffracted order is orthogonal to the conjugates of the others, and a guide's mode to the others.
  bool is_diffracted = false;
  std::vector<double> hertz;  ///< ascending
  std::vector<ModeSample> samples;
  double cutoff = 0;  ///< in Hz

  /// Interpolates. Beyond the table the shape stays, and a cutoff's term goes on as 1 / f².
  ModeSample at(double frequency) const;
  /// The same without the shapes.
  ModeSample line_at(double frequency) const;
  /// γ, for a wave that goes as exp(-γz).
  Complex propagation(double frequency) const;
  /// V over I in a travelling wave.
  Complex impedance(double frequency) const;

  /// Sets `cutoff` from the samples.
  void find_cutoff();

  friend void serialize(auto& archive, ModeTable& own) {
    archive(own.name, own.has_cutoff, own.is_diffracted, own.hertz, own.samples, own.cutoff);
  }
};

/// Gives all modes at a frequency, from those at a higher one nearby. There are none at the first call.
using ModeFollower =
    std::function<std::vector<ModeSample>(double hertz, const std::vector<ModeSample>& near)>;

/// Frequencies from `lowest` to `highest`, close enough to follow a mode from each to the next.
std::vector<double> first_frequencies(double lowest, double highest);

/// Fills the tables at the ascending `frequencies`, and between them until interpolation gives γ² within
/// `tolerance` and the shapes within its tenfold, for the first `measured` modes.
void tabulate(std::vector<ModeTable>& modes, int measured, const std::vector<double>& frequencies,
              const ModeFollower& follow, double tolerance = 1e-5);

}  // namespace curlew::em
