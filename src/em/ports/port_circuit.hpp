// A port is a sheet with a few current patterns k, whose amplitudes J are set by a circuit. On each side, the
// main kernel treats it as a PEC with this tangential E instead of zero:
//   E = P (A + Σ J k),     A = the sum over the sides of  E / Z + H × n.
// P is the impedance of the sides in parallel with the sheet's own resistance, if any. A pattern's voltage is
//   V = ∫ k · E = W + Σ κ J,     with W its open-circuit voltage,
// so the circuit takes exactly the power that leaves the fields. The first pattern is the port's own.
#pragma once

#include "core/mat3.hpp"
#include "physics/stage_time.hpp"
#include "physics/term_views.hpp"

namespace curlew::em {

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

  /// The incoming characteristic, A.
  CURLEW_HOST_DEVICE Vec3<T> arriving(const kernels::FieldView<const T>& fields) const {
    const EH<T> first = fields.read(sides[0].element, sides[0].node);
    const EH<T> second = sides[1].ghost < 0 ? EH<T>{} : fields.read(sides[1].element, sides[1].node);
    return sides[0].admittance * first.E + sides[1].admittance * second.E + cross(first.H - second.H, normal);
  }
};

/// The terms of one pattern's W. One item is one PortNode.
template <class T>
struct OpenVoltage {
  const PortNode<T>* nodes;
  const Vec3<T>* tests;  ///< W = Σ tests · A
  kernels::FieldView<const T> fields;

  CURLEW_HOST_DEVICE double operator()(std::int64_t item) const {
    return dot(convert<double>(tests[item]), convert<double>(nodes[item].arriving(fields)));
  }
};

/// One complex pole of a port's reflection:  dx/dt = (-decay + j frequency) x + decay · input.  Its output is
/// the real part of the residue times x.
struct PortPole {
  double decay, frequency;
  double real_residue, imaginary_residue;
};

struct PortReading {
  double voltage, current;  ///< the current flows from the mesh into the port
};

/// The circuit behind a port, as a single item. Of the waves  V ± R I,  the one that enters the mesh is the
/// drive plus the poles' response to the one that leaves. The state is each pole's x.
template <class T>
struct PortCircuit {
  double resistance;  ///< R
  int pattern_count;
  /// The row-major square matrix that maps (each W, the entering wave) to (each J, the port's V).
  const double* response;
  const double* open_voltages;  ///< W
  double* injected;             ///< J
  const PortPole* poles;
  int pole_count;
  kernels::StepValue drive;
  PortReading* reading;
  kernels::TermState<T> state;

  CURLEW_HOST_DEVICE double respond(std::int64_t row, double entering) const {
    const double* const gains = response + row * (pattern_count + 1);
    double sum = gains[pattern_count] * entering;
    for (int i = 0; i < pattern_count; ++i) sum += gains[i] * open_voltages[i];
    return sum;
  }

  CURLEW_HOST_DEVICE void operator()(std::int64_t /*item*/) const {
    double entering = drive();
    for (std::int64_t i = 0; i < pole_count; ++i) {
      entering += poles[i].real_residue * state.load(2 * i).value -
                  poles[i].imaginary_residue * state.load(2 * i + 1).value;
    }
    for (int i = 0; i < pattern_count; ++i) injected[i] = respond(i, entering);
    const double voltage = respond(pattern_count, entering);
    const double current = (voltage - entering) / resistance;
    *reading = {voltage, current};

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

/// Sets the ghosts to the sheet's E. One item is one PortNode.
template <class T>
struct PortGhosts {
  const PortNode<T>* nodes;
  std::int64_t node_count;
  const Vec3<T>* patterns;  ///< [pattern][node]
  int pattern_count;
  const double* injected;
  kernels::FieldView<const T> fields;
  EH<T>* ghosts;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const PortNode<T>& at = nodes[item];
    Vec3<T> current = at.arriving(fields);
    for (int i = 0; i < pattern_count; ++i) {
      current = current + static_cast<T>(injected[i]) * patterns[i * node_count + item];
    }
    const Vec3<T> e = at.response * current;
    for (const auto& side : at.sides) {
      if (side.ghost >= 0) ghosts[side.ghost] = {e, {}};
    }
  }
};

}  // namespace curlew::em
