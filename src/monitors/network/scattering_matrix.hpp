#pragma once

#include <Eigen/Core>
#include <functional>

#include "em/ports/port_spectra.hpp"

namespace curlew::monitors {

/// The waves at the ports, for each frequency, with a column for each turn.
struct Waves {
  std::vector<Eigen::MatrixXcd> incident, reflected;

  void resize(std::size_t frequencies, int ports, std::int64_t turns) {
    incident.resize(frequencies, Eigen::MatrixXcd::Zero(ports, turns));
    reflected.resize(frequencies, incident.front());
  }

  void set(std::size_t frequency, int turn, const std::vector<em::PortPhasors>& ports) {
    for (int port = 0; port < incident[frequency].rows(); ++port) {
      incident[frequency](port, turn) = ports[port].incident();
      reflected[frequency](port, turn) = ports[port].reflected();
    }
  }

  /// Those of the first turns, in one list.
  void for_each(int turns, const std::function<void(Complex&)>& visit) {
    for (std::vector<Eigen::MatrixXcd>* matrices : {&incident, &reflected}) {
      for (Eigen::MatrixXcd& matrix : *matrices) std::for_each_n(matrix.data(), turns * matrix.rows(), visit);
    }
  }

  friend void serialize(auto& archive, Waves& own) {
    std::size_t frequencies = own.incident.size();
    Eigen::Index ports = frequencies > 0 ? own.incident[0].rows() : 0,
                 turns = frequencies > 0 ? own.incident[0].cols() : 0;
    archive(frequencies, ports, turns);
    own.resize(frequencies, static_cast<int>(ports), turns);
    own.for_each(static_cast<int>(turns), [&](Complex& wave) { archive(wave); });
  }

  /// B A⁻¹,  so that the small reflections of the driven ports' terminations drop out.
  Eigen::MatrixXcd scattering(std::size_t frequency, const std::vector<int>& driven) const;
};

// In these, `s` has a column for each of the rows that `driven` lists.

/// The largest ratio of output to input power.
double largest_gain(const Eigen::MatrixXcd& s, const std::vector<int>& driven,
                    const std::vector<Complex>& impedances);

/// S without the scheme's damping. Each turn has taken out its own mean damping, so their corrections agree
/// only roughly, and are made to keep S as passive as it was, and as symmetric if it `is_reciprocal`.
Eigen::MatrixXcd reconciled(const Eigen::MatrixXcd& damped, const Eigen::MatrixXcd& undamped,
                            const std::vector<int>& driven, const std::vector<Complex>& impedances,
                            bool is_reciprocal);

}  // namespace curlew::monitors
