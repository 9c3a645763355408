// A port is a sheet with a few current patterns k, whose amplitudes J are set by a circuit. On each side, the
// main kernel treats it as a PEC with this tangential E instead of zero:
//   E = P (A + Σ J k),     A = the sum over the sides of  E / Z + H × n.
// P is the impedance of the sides in parallel with the sheet's own resistance, if any. A pattern's voltage is
//   V = ∫ k · E = W + Σ κ J,     with W its open-circuit voltage,
// so the circuit takes exactly the power that leaves the fields. The first pattern is the port's own.
//
// Three launches serve many ports in all columns of a batch.
#pragma once

#include "core/mat3.hpp"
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
  int port = 0;      ///< its index among the PortPlaces

  /// The incoming characteristic, A.
  CURLEW_HOST_DEVICE Vec3<T> arriving(const kernels::FieldView<const T>& fields) const {
    const EH<T> first = fields.read(sides[0].element, sides[0].node);
    const EH<T> second = sides[1].ghost < 0 ? EH<T>{} : fields.read(sides[1].element, sides[1].node);
    return sides[0].admittance * first.E + sides[1].admittance * second.E + cross(first.H - second.H, normal);
  }
};

/// Where one port's data start in the arrays that it shares with others.
struct PortPlace {
  int number;  ///< among all ports of the case
  int first_node, node_count;
  int first_pattern, pattern_count;
  int first_value;        ///< of its patterns and tests, which are [pattern][node]
  int first_sum, slices;  ///< of its partial sums, which are [pattern][slice]
  int first_response;
  double resistance;  ///< R
};

/// One item is the part of a pattern's W that comes from one slice of the port's nodes.
template <class T>
struct OpenVoltages {
  const PortPlace* ports;
  const int* port_of_sum;
  const PortNode<T>* nodes;
  const Vec3<T>* tests;  ///< W = Σ tests · A
  kernels::FieldView<const T> fields;
  std::int64_t sum_count;
  double* sums;  ///< [column][item]

  CURLEW_HOST_DEVICE void operator()(std::int64_t item, int column) const {
    const PortPlace port = ports[port_of_sum[item]];
    const int own = static_cast<int>(item) - port.first_sum;
    const Vec3<T>* const own_tests = tests + (port.first_value + own / port.slices * port.node_count);
    double sum = 0;
    for (int node = own % port.slices; node < port.node_count; node += port.slices) {
      sum += dot(convert<double>(own_tests[node]),
                 convert<double>(nodes[port.first_node + node].arriving(fields.column(column))));
    }
    sums[column * sum_count + item] = sum;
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

/// One item is the circuit behind one port. Of the waves  V ± R I,  the one that enters the mesh is the drive
/// plus the poles' response to the one that leaves. The state is each pole's x, port after port.
template <class T>
struct PortCircuits {
  const PortPlace* ports;
  std::int64_t port_count, pattern_count, sum_count;  ///< in one column
  /// For each port, the row-major square matrix that maps (each W, the entering wave) to (each J, its V).
  const double* responses;
  const double* sums;
  double* open_voltages;  ///< W, as [column][pattern]
  double* injected;       ///< J, the same
  const PortPole* poles;  ///< [port][pole]
  std::int64_t poles_per_port;
  const double* drives;   ///< [column][port]; null if they are off
  PortReading* readings;  ///< [column][port of the case]
  std::int64_t readings_per_column;
  kernels::TermState<T> state;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item, int column) const {
    const PortPlace port = ports[item];
    const std::int64_t first_pattern = column * pattern_count + port.first_pattern;
    double* const open = open_voltages + first_pattern;
    add_slices(port, sums + column * sum_count + port.first_sum, open);

    const PortPole* const own_poles = poles + item * poles_per_port;
    const std::int64_t first = state.start_of(column) + 2 * item * poles_per_port;
    double entering = drives != nullptr ? drives[column * port_count + item] : 0;
    for (std::int64_t i = 0; i < poles_per_port; ++i) {
      entering += own_poles[i].real_residue * state.peek(first + 2 * i) -
                  own_poles[i].imaginary_residue * state.peek(first + 2 * i + 1);
    }
    for (int i = 0; i < port.pattern_count; ++i) {
      injected[first_pattern + i] = respond(port, i, open, entering);
    }
    const double voltage = respond(port, port.pattern_count, open, entering);
    const double current = (voltage - entering) / port.resistance;
    readings[column * readings_per_column + port.number] = {voltage, current};

    for (std::int64_t i = 0; i < poles_per_port; ++i) {
      advance(own_poles[i], first + 2 * i, voltage + port.resistance * current);
    }
  }

 private:
  CURLEW_HOST_DEVICE static void add_slices(const PortPlace& port, const double* slices, double* open) {
    for (int pattern = 0; pattern < port.pattern_count; ++pattern) {
      double sum = 0;
      for (int i = 0; i < port.slices; ++i) sum += slices[pattern * port.slices + i];
      open[pattern] = sum;
    }
  }

  CURLEW_HOST_DEVICE double respond(const PortPlace& port, std::int64_t row, const double* open,
                                    double entering) const {
    const double* const gains = responses + port.first_response + row * (port.pattern_count + 1);
    double sum = gains[port.pattern_count] * entering;
    for (int i = 0; i < port.pattern_count; ++i) sum += gains[i] * open[i];
    return sum;
  }

  CURLEW_HOST_DEVICE void advance(const PortPole pole, std::int64_t index, double leaving) const {
    const auto real = state.load(index);
    const auto imaginary = state.load(index + 1);
    state.advance(index, real,
                  static_cast<T>(pole.decay * (leaving - real.value) - pole.frequency * imaginary.value));
    state.advance(index + 1, imaginary,
                  static_cast<T>(pole.frequency * real.value - pole.decay * imaginary.value));
  }
};

/// Sets the ghosts to the sheet's E. One item is one PortNode.
template <class T>
struct PortGhosts {
  const PortNode<T>* nodes;
  const PortPlace* ports;  ///< null for a sheet with no circuit
  const Vec3<T>* patterns;
  std::int64_t pattern_count;  ///< in one column
  const double* injected;
  kernels::FieldView<const T> fields;
  kernels::Ghosts<T> ghosts;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item, int column) const {
    const PortNode<T>& at = nodes[item];
    Vec3<T> current = at.arriving(fields.column(column));
    if (ports != nullptr) {
      const PortPlace& port = ports[at.port];
      const Vec3<T>* const own = patterns + (port.first_value + item - port.first_node);
      for (std::int64_t i = 0; i < port.pattern_count; ++i) {
        current = current + static_cast<T>(injected[column * pattern_count + port.first_pattern + i]) *
                                own[i * port.node_count];
      }
    }
    const Vec3<T> e = at.response * current;
    for (const auto& side : at.sides) {
      if (side.ghost >= 0) ghosts.column(column)[side.ghost] = {e, {}};
    }
  }
};

}  // namespace curlew::em
