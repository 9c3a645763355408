#pragma once

#include <span>

#include "em/modes/mode_table.hpp"

namespace curlew::em {

/// What lies behind a port. Each signal has a V and an I, and so the waves V ± R I. This filter makes those
/// that enter the mesh from its inputs, which are those that leave and then the drive of each listed mode.
struct Termination {
  /// dx/dt = (-decay + j frequency) x + decay Σ gain · input,  in 1/s. It adds Re(residue x) to each wave.
  struct Pole {
    double decay, frequency;
    std::vector<double> gains;
    std::vector<Complex> residues;

    /// Of x's real part, and of its imaginary part.
    std::array<Complex, 2> responses(double omega) const {
      const Complex own = decay / 2 / Complex(decay, omega - frequency),
                    image = decay / 2 / Complex(decay, omega + frequency);
      return {own + image, Complex(0, -1) * (own - image)};
    }
    friend void serialize(auto& archive, Pole& own) {
      archive(own.decay, own.frequency, own.gains, own.residues);
    }
  };

  std::vector<std::vector<double>> direct;  ///< [signal][input]
  std::vector<Pole> poles;

  int signal_count() const { return static_cast<int>(direct.size()); }
  std::vector<Complex> entering(double hertz, std::span<const Complex> inputs) const;

  friend void serialize(auto& archive, Termination& own) { archive(own.direct, own.poles); }
};

/// A field at every node of each of a port's faces.
using FaceField = std::vector<Vec3<double>>;

/// All that a run has found out about a port. Round-off may sign or turn its patterns, which the state and
/// the DFTs depend on, so a checkpoint keeps it.
struct PortModel {
  double resistance = 0;  ///< R, in ohms
  /// Surface currents on the affine faces. A lumped port has one of 1 A for each branch, and one signal. Any
  /// other has a signal for each, and they are orthonormal.
  std::vector<FaceField> patterns;
  Termination termination;
  std::vector<ModeTable> modes;  ///< first those that S lists, and then the others that travel
  int listed = 1;
  double next_cutoff = INFINITY;  ///< of the first mode that is left out, in Hz
  double shape_factor = 1;        ///< the line's impedance over V / I
  double delay = 0;               ///< of the time at the port behind tilted time, in seconds
  std::string sign;               ///< for the log
  bool has_terminals = false;
  bool has_pairs = false;  ///< whose modes are differential and common, if S lists more than one

  /// For pictures: the nodes, and E and H of each listed mode, for 1 W at `shown_hertz`.
  FaceField positions;
  std::vector<std::array<FaceField, 2>> fields;
  double shown_hertz = 0;

  friend void serialize(auto& archive, PortModel& own) {
    archive(own.resistance, own.patterns, own.termination, own.modes, own.listed, own.next_cutoff,
            own.shape_factor, own.delay, own.sign, own.has_terminals, own.has_pairs, own.positions,
            own.fields, own.shown_hertz);
  }
};

}  // namespace curlew::em
