// A port is a sheet that carries a current of one pattern, k, whose size J a circuit sets. The main kernel
// sees a perfect conductor on each side, with this E along it instead of none:
//   E = P (A + J k),     A = the sum over the sides of  E / Z + H × n.
// P is the impedance of the sides, and of any resistance of the sheet's own, in parallel. The port's voltage
// is
//   V = ∫ k · E = W + κ J,
// so that the power which leaves the fields is exactly that which the circuit takes.
#pragma once

#include "core/mat3.hpp"
#include "physics/stage_time.hpp"
#include "physics/term_views.hpp"

namespace curlew {

/// One node of one face. A face inside the mesh has two sides.
template <class T>
struct PortNode {
  struct Side {
    int element, node;
    int ghost;  ///< -1 if there is no such side
    T admittance;
  };

  Side sides[2];
  Vec3<T> normal;    ///< out of the first side
  Mat3<T> response;  ///< P
  Vec3<T> pattern;   ///< k
  Vec3<T> test;      ///< its products with A add up to W

  /// A.
  CURLEW_HOST_DEVICE Vec3<T> arriving(const FieldView<const T>& fields) const {
    const EH<T> first = fields.read(sides[0].element, sides[0].node);
    const EH<T> second = sides[1].ghost < 0 ? EH<T>{} : fields.read(sides[1].element, sides[1].node);
    return sides[0].admittance * first.E + sides[1].admittance * second.E + cross(first.H - second.H, normal);
  }
};

/// The terms of W. One item is one PortNode.
template <class T>
struct OpenVoltage {
  const PortNode<T>* nodes;
  FieldView<const T> fields;

  CURLEW_HOST_DEVICE double operator()(std::int64_t item) const {
    return dot(convert<double>(nodes[item].test), convert<double>(nodes[item].arriving(fields)));
  }
};

/// One complex pole of a port's reflection:  dx/dt = (-decay + j frequency) x + decay · input.  Its output is
/// the real part of the residue times x.
struct PortPole {
  double decay, frequency;
  double real_residue, imaginary_residue;
};

/// What the kernels of one port hand on to each other.
struct PortReading {
  double voltage, current;  ///< the current flows from the mesh into the port
  double open_voltage;      ///< W
  double injected;          ///< J
};

/// The circuit behind a port, as a single item. Of the waves  V ± R I,  the one that enters the mesh is the
/// drive, plus the poles' response to the one that leaves. The state is the poles' x.
template <class T>
struct PortCircuit {
  double resistance;       ///< R
  double own_conductance;  ///< that the sheet has by itself
  double coupling;         ///< κ
  const PortPole* poles;
  int pole_count;
  StepValue drive;
  PortReading* reading;
  TermState<T> state;

  CURLEW_HOST_DEVICE void operator()(std::int64_t /*item*/) const {
    double entering = drive();
    for (std::int64_t i = 0; i < pole_count; ++i) {
      entering += poles[i].real_residue * state.load(2 * i).value -
                  poles[i].imaginary_residue * state.load(2 * i + 1).value;
    }
    const double open_voltage = reading->open_voltage;
    const double mismatch = 1 - resistance * own_conductance;
    const double injected = (entering - mismatch * open_voltage) / (resistance + mismatch * coupling);
    const double voltage = open_voltage + coupling * injected;
    const double current = own_conductance * voltage - injected;
    *reading = {voltage, current, open_voltage, injected};

    const double leaving = voltage + resistance * current;
    for (std::int64_t i = 0; i < pole_count; ++i) {
      const PortPole pole = poles[i];
      const auto real = state.load(2 * i);
      const auto imaginary = state.load(2 * i + 1);
      state.advance(2 * i, real,
                    static_cast<T>(pole.decay * (leaving - real.value) - pole.frequency * imaginary.value));
      state.advance(2 * i + 1, imaginary,
                    static_cast<T>(pole.frequency * real.value - pole.decay * imaginary.value));
    }
  }
};

/// One item is one PortNode.
template <class T>
struct PortGhosts {
  const PortNode<T>* nodes;
  const PortReading* reading;
  FieldView<const T> fields;
  EH<T>* ghosts;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const PortNode<T>& at = nodes[item];
    const Vec3<T> e = at.response * (at.arriving(fields) + static_cast<T>(reading->injected) * at.pattern);
    for (const auto& side : at.sides) {
      if (side.ghost >= 0) ghosts[side.ghost] = {e, {}};
    }
  }
};

}  // namespace curlew
