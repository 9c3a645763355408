// A port is a sheet that carries the current  Σ J k  of a few patterns k, beside what it conducts by itself.
// The main kernel treats it as a PEC with this tangential E instead of zero:
//   E = P (A + Σ J k),     A = the sum over the sides of  E / Z + H × n.
// P is the impedance of the sides in parallel with the sheet's own resistance, if any. A pattern's voltage is
//   V = ∫ k · E = W + Σ κ J,     with W its open-circuit voltage,
// so the circuit takes exactly the power that leaves the fields.
//
// The circuit's inputs are each W, and the waves that its poles and drives send into the mesh. All else is
// linear in those, so three launches serve many ports in all columns of a batch.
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
    return arriving(fields.read(sides[0].element, sides[0].node),
                    sides[1].ghost < 0 ? EH<T>{} : fields.read(sides[1].element, sides[1].node));
  }
  CURLEW_HOST_DEVICE Vec3<T> arriving(const EH<T>& first, const EH<T>& second) const {
    return sides[0].admittance * first.E + sides[1].admittance * second.E + cross(first.H - second.H, normal);
  }

  CURLEW_HOST_DEVICE void set_ghosts(const Vec3<T>& current, EH<T>* ghosts) const {
    const Vec3<T> e = response * current;
    for (const Side& side : sides) {
      if (side.ghost >= 0) ghosts[side.ghost] = {e, {}};
    }
  }
};

/// Sets the ghosts of a sheet that has no circuit. One item is one PortNode.
template <class T>
struct SheetGhosts {
  const PortNode<T>* nodes;
  kernels::FieldView<const T> fields;
  kernels::Ghosts<T> ghosts;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item, int column) const {
    nodes[item].set_ghosts(nodes[item].arriving(fields.column(column)), ghosts.column(column));
  }
};

/// Where one port's data start in the arrays that it shares with others.
struct PortPlace {
  int first_node, node_count;
  int first_test, pattern_count;  ///< the tests are [pattern][node]
  int first_item;                 ///< of OpenVoltages
  int first_sum, slices;          ///< of its partial sums, which are [pattern][slice]
  int first_input, input_count;
  int first_current;  ///< of the currents for a unit of each input, which are [input][node]
};

/// One item is the part of a few patterns' W that comes from one slice of the port's nodes.
template <class T>
struct OpenVoltages {
  static constexpr int patterns_per_item = 4;

  const PortPlace* ports;
  const int* port_of_item;
  const PortNode<T>* nodes;
  const Vec3<T>* tests;  ///< W = Σ tests · A
  kernels::FieldView<const T> fields;
  std::int64_t sum_count;
  double* sums;  ///< [column][sum]

  CURLEW_HOST_DEVICE void operator()(std::int64_t item, int column) const {
    const PortPlace port = ports[port_of_item[item]];
    const int own = static_cast<int>(item) - port.first_item;
    const int slice = own % port.slices, first = own / port.slices * patterns_per_item;
    const int count = port.pattern_count - first;
    double own_sums[patterns_per_item] = {};
    for (int node = slice; node < port.node_count; node += port.slices) {
      const Vec3<double> arriving =
          convert<double>(nodes[port.first_node + node].arriving(fields.column(column)));
      for (int i = 0; i < patterns_per_item; ++i) {
        if (i < count) {
          own_sums[i] +=
              dot(convert<double>(tests[port.first_test + (first + i) * port.node_count + node]), arriving);
        }
      }
    }
    for (int i = 0; i < patterns_per_item; ++i) {
      if (i < count) {
        sums[column * sum_count + (port.first_sum + (first + i) * port.slices + slice)] = own_sums[i];
      }
    }
  }
};

/// A sum over a run of numbers, each with its gain.
struct GainRun {
  int first_gain = 0, first = 0, count = 0;

  template <class Number>
  CURLEW_HOST_DEVICE double operator()(const double* gains, const Number& number_at) const {
    double sum = 0;
    for (int i = 0; i < count; ++i) sum += gains[first_gain + i] * number_at(first + i);
    return sum;
  }
};

/// An array with a row for each column of the batch. A null one holds zeros.
struct ColumnValues {
  const double* values;
  std::int64_t per_column;

  CURLEW_HOST_DEVICE double sum(const GainRun& run, const double* gains, int column) const {
    return values == nullptr ? 0 : run(gains, [&](int index) { return values[column * per_column + index]; });
  }
};

struct InputRow {
  GainRun sums, state, drives;
};

/// One item is one input. The state is the two parts of each pole's x, port after port.
template <class T>
struct CircuitInputs {
  const InputRow* rows;
  const double* gains;
  ColumnValues sums, drives;
  kernels::TermState<T> state;
  std::int64_t input_count;
  double* inputs;  ///< [column][item]

  CURLEW_HOST_DEVICE void operator()(std::int64_t item, int column) const {
    const InputRow row = rows[item];
    const std::int64_t first = state.start_of(column);
    inputs[column * input_count + item] =
        sums.sum(row.sums, gains, column) + drives.sum(row.drives, gains, column) +
        row.state(gains, [&](int index) { return state.peek(first + index); });
  }
};

/// dx/dt = (-decay + j frequency) x + decay · the sum of the runs.
struct PoleRow {
  double decay, frequency;
  GainRun inputs, drives;
};

struct ReadingRow {
  int place;
  GainRun inputs;
};

/// The items set each node's ghosts, then advance each pole, and then write each reading.
template <class T>
struct CircuitOutputs {
  const PortPlace* ports;
  const PortNode<T>* nodes;
  const Vec3<T>* currents;
  const PoleRow* poles;
  const ReadingRow* reading_rows;
  std::int64_t node_count, pole_count;
  const double* gains;
  ColumnValues inputs, drives;
  kernels::FieldView<const T> fields;
  kernels::Ghosts<T> ghosts;
  kernels::TermState<T> state;
  double* readings;
  std::int64_t readings_per_column;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item, int column) const {
    if (item < node_count) return set_ghosts(item, column);
    if (item < node_count + pole_count) return advance(item - node_count, column);
    const ReadingRow row = reading_rows[item - node_count - pole_count];
    readings[column * readings_per_column + row.place] = inputs.sum(row.inputs, gains, column);
  }

 private:
  CURLEW_HOST_DEVICE void set_ghosts(std::int64_t node, int column) const {
    const PortNode<T>& at = nodes[node];
    const PortPlace port = ports[at.port];
    const double* const own_inputs = inputs.values + (column * inputs.per_column + port.first_input);
    const Vec3<T>* const own = currents + (port.first_current + node - port.first_node);
    Vec3<T> current = at.arriving(fields.column(column));
    for (std::int64_t i = 0; i < port.input_count; ++i) {
      current = current + static_cast<T>(own_inputs[i]) * own[i * port.node_count];
    }
    at.set_ghosts(current, ghosts.column(column));
  }

  CURLEW_HOST_DEVICE void advance(std::int64_t number, int column) const {
    const PoleRow pole = poles[number];
    const double input = inputs.sum(pole.inputs, gains, column) + drives.sum(pole.drives, gains, column);
    const std::int64_t index = state.start_of(column) + 2 * number;
    const auto real = state.load(index);
    const auto imaginary = state.load(index + 1);
    state.advance(index, real,
                  static_cast<T>(pole.decay * (input - real.value) - pole.frequency * imaginary.value));
    state.advance(index + 1, imaginary,
                  static_cast<T>(pole.frequency * real.value - pole.decay * imaginary.value));
  }
};

}  // namespace curlew::em
