// A port is a sheet that carries the current  Σ J k  of a few patterns k, beside what it conducts by itself.
// The main kernel treats it as a PEC with this tangential E instead of zero:
//   E = P (A + Σ J k),     A = the sum over the sides of  E / Z + H × n.
// P is the impedance of the sides in parallel with the sheet's own resistance, if any. A pattern's voltage is
//   V = ∫ k · E = W + Σ κ J,     with W its open-circuit voltage,
// so the circuit takes exactly the power that leaves the fields.
//
// The circuit's inputs are each W, and the waves that its poles and drives send into the mesh. All else is
// linear in those, so one or two launches serve many ports in all columns of a batch.
#pragma once

#include "core/mat3.hpp"
#include "device/launch.hpp"
#include "physics/out_of_line.hpp"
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

/// A run of indices into the arrays that ports share.
struct IndexRun {
  int first = 0, count = 0;
};

/// The nodes of one port that one team serves.
struct PortPiece {
  IndexRun nodes;
  int port_nodes;  ///< of the whole port
  int pattern_count,
      first_test;  ///< the tests are [pattern][node], and these start at the piece's first node
  int input_count, first_current;  ///< the same for the currents of a unit of each input
  int first_signal;
  int index, count;          ///< among the port's pieces
  int first_share;           ///< of the port's shares of its inputs, which are [piece][input]
  IndexRun poles, readings;  ///< which the port's last piece has
};

/// A sum over a run of numbers, each with its gain.
struct GainRun {
  int first_gain = 0, first = 0, count = 0;

  /// Takes every `stride`-th term.
  template <class Number>
  CURLEW_HOST_DEVICE double operator()(const double* gains, const Number& number_at, int start = 0,
                                       int stride = 1) const {
    double sum = 0;
    for (int i = start; i < count; i += stride) sum += gains[first_gain + i] * number_at(first + i);
    return sum;
  }
};

/// The wave that the poles and the drives send into the mesh.
struct SignalRow {
  GainRun state, drives;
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

/// One item is one piece in one column. Each piece first finds its share of the circuit's inputs. With the
/// sum of those it sets its ghosts, and advances the poles, whose state is the two parts of each x, port
/// after port.
template <class T>
struct PortCircuits {
  static constexpr int most_nodes = 768, items_per_thread = 4;

  struct Scratch {
    Vec3<T> arriving[most_nodes];
  };

  bool finds_shares, uses_shares;  ///< both, only if each port is one piece
  const PortPiece* pieces;
  int piece_count;
  const PortNode<T>* nodes;
  const Vec3<T>*tests, *currents;  ///< W = Σ tests · A
  const SignalRow* signals;
  const PoleRow* poles;
  const ReadingRow* reading_rows;
  const double* gains;
  const double* drives;  ///< null if they are off
  double *shares, *totals, *readings;
  std::int64_t drives_per_column, shares_per_column, readings_per_column;
  kernels::FieldView<const T> fields;
  kernels::Ghosts<T> ghosts;
  kernels::TermState<T> state;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item, const device::Team& team, Scratch& scratch) const {
    const int column = static_cast<int>(item) / piece_count;
    const PortPiece piece = pieces[item - column * piece_count];
    const PortNode<T>* const own_nodes = nodes + piece.nodes.first;
    team.for_each(piece.nodes.count,
                  [&](int i) { scratch.arriving[i] = own_nodes[i].arriving(fields.column(column)); });

    const std::int64_t first = column * shares_per_column + piece.first_share;
    const std::int64_t own = first + piece.index * piece.input_count;
    if (finds_shares) {
      team.for_each_sum(
          piece.input_count,
          [&](int input, int start, int stride) {
            return share_of(input, piece, column, scratch, start, stride);
          },
          [&](int input, double share) { shares[own + input] = share; });
    }
    if (!uses_shares) return;
    if (piece.count > 1) {
      team.for_each(piece.input_count, [&](int input) {
        double sum = 0;
        for (int i = 0; i < piece.count; ++i) sum += shares[first + (i * piece.input_count + input)];
        totals[own + input] = sum;
      });
    }
    const double* const inputs = (piece.count > 1 ? totals : shares) + own;
    const int rows = piece.poles.count + piece.readings.count;
    team.for_each(rows + piece.nodes.count, [&](int i) {
      if (i >= rows) {
        own_nodes[i - rows].set_ghosts(scratch.arriving[i - rows] + current_at(i - rows, piece, inputs),
                                       ghosts.column(column));
      } else if (i < piece.poles.count) {
        advance(piece.poles.first + i, column, inputs);
      } else {
        const ReadingRow row = reading_rows[piece.readings.first + i - piece.poles.count];
        readings[column * readings_per_column + row.place] =
            row.inputs(gains, [&](int input) { return inputs[input]; });
      }
    });
  }

 private:
  CURLEW_HOST_DEVICE double driven(const GainRun& run, int column, int start = 0, int stride = 1) const {
    const auto drive = [&](int index) { return drives[column * drives_per_column + index]; };
    return drives != nullptr ? run(gains, drive, start, stride) : 0;
  }

  CURLEW_HOST_DEVICE double share_of(int input, const PortPiece& piece, int column, const Scratch& scratch,
                                     int start, int stride) const {
    if (input >= piece.pattern_count) {
      if (piece.index > 0) return 0;
      const SignalRow row = signals[piece.first_signal + input - piece.pattern_count];
      const auto of_poles = [&](int index) { return state.peek(state.start_of(column) + index); };
      return row.state(gains, of_poles, start, stride) + driven(row.drives, column, start, stride);
    }
    const Vec3<T>* const own = tests + (piece.first_test + input * piece.port_nodes);
    double sum = 0;
    for (int i = start; i < piece.nodes.count; i += stride) {
      sum += dot(convert<double>(own[i]), convert<double>(scratch.arriving[i]));
    }
    return sum;
  }

  CURLEW_HOST_DEVICE Vec3<T> current_at(int node, const PortPiece& piece, const double* inputs) const {
    const Vec3<T>* const own = currents + (piece.first_current + node);
    Vec3<T> current{};
    for (int i = 0; i < piece.input_count; ++i) {
      current = current + static_cast<T>(inputs[i]) * own[i * piece.port_nodes];
    }
    return current;
  }

  CURLEW_HOST_DEVICE void advance(std::int64_t number, int column, const double* inputs) const {
    const PoleRow pole = poles[number];
    const std::int64_t index = state.start_of(column) + 2 * number;
    const auto real = state.load(index);
    const auto imaginary = state.load(index + 1);
    const double input = pole.inputs(gains, [&](int i) { return inputs[i]; }) + driven(pole.drives, column);
    state.advance(index, real,
                  static_cast<T>(pole.decay * (input - real.value) - pole.frequency * imaginary.value));
    state.advance(index + 1, imaginary,
                  static_cast<T>(pole.frequency * real.value - pole.decay * imaginary.value));
  }
};

}  // namespace curlew::em
