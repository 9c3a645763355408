// The PIC coupling on the field side: prepares the fields for the gather, and applies deposited currents.
#pragma once

#include "physics/atomic.hpp"
#include "physics/bernstein.hpp"
#include "physics/operator_view.hpp"
#include "physics/term_views.hpp"

namespace curlew::dg {

/// Converts nodal E and B to Bernstein series at time level `half`. One item is `rows` coefficients.
template <class T>
struct FieldsToSeries {
  static constexpr int rows = 4;

  kernels::OperatorView<T> op;
  kernels::FieldView<const T> fields;
  kernels::NodeItems items;  ///< whose nodes are the blocks of rows
  const T* matrix;  ///< [block][node][row]. Column 0 holds the row sums, since other nodes enter relative to
                    ///< node 0.
  int half;
  kernels::FourVectors<T>* series;  ///< from the first entry on
  int first_slot;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const auto [entry, block] = items[item];
    if (entry >= items.entries) return;
    const int element = first_slot + entry;
    const int nodes = op.nodes_per_element;
    const EH<T> first = fields.read(element, 0);
    EH<T> sums[rows] = {};
    for (int node = 0; node < nodes; ++node) {
      const EH<T> q = node == 0 ? first : fields.read(element, node) - first;
      CURLEW_UNROLL
      for (int row = 0; row < rows; ++row) {
        sums[row] = sums[row] + matrix[(block * nodes + node) * rows + row] * q;
      }
    }
    const T permeability = 1 / op.medium(element).inverse_permeability;
    CURLEW_UNROLL
    for (int row = 0; row < rows; ++row) {
      if (block * rows + row >= nodes) break;
      kernels::FourVectors<T>& own = series[std::int64_t{entry} * nodes + block * rows + row];
      own.at[2 * half] = sums[row].E;
      own.at[2 * half + 1] = permeability * sums[row].H;
    }
  }
};

/// Converts a step's current moments to kicks (increments of E), before weights. One item is one node.
template <class T>
struct MomentsToKicks {
  kernels::OperatorView<T> op;
  kernels::NodeItems items;
  const double* matrix;  ///< [node][moment]. Its entries are large, and cancel.
  const kernels::SummedVector<T>* moments;
  double scale;
  Vec3<T>* kicks;
  int first_slot;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const auto [entry, node] = items[item];
    if (entry >= items.entries) return;
    const int element = first_slot + entry;
    Vec3<double> sum{};
    for (int i = 0; i < items.nodes; ++i) {
      const kernels::SummedVector<T> moment = moments[std::int64_t{entry} * items.nodes + i];
      sum = sum + matrix[node * items.nodes + i] * convert<double>(moment.value);
    }
    const Edges<T> edges = op.edges(element);
    const Vec3<T> density =
        convert<T>(scale * op.medium(element).inverse_permittivity / std::abs(edges.jacobian()) * sum);
    kicks[item] = density.x * edges.r + density.y * edges.s + density.z * edges.t;
  }
};

/// One of the two products that weight the kicks of general elements: to the quadrature points, where the
/// weights apply, or back to the nodes. One item is one row of one element.
template <class T>
struct WeighKicks {
  kernels::WeightView<T> weights;
  kernels::NodeItems rows, columns;
  const T* matrix;  ///< [row][column]
  bool to_points;
  const Vec3<T>* from;
  Vec3<T>* to;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const auto [entry, row] = rows[item];
    if (entry >= rows.entries) return;
    Vec3<T> sum{};
    for (int i = 0; i < columns.nodes; ++i) {
      sum = sum + matrix[row * columns.nodes + i] * from[columns.number(entry, i)];
    }
    to[item] =
        to_points ? weights.at(weights.tiles.begin * kernels::tile_size + entry, row).for_e * sum : sum;
  }
};

/// Predictor-corrector: replaces a step's predicted kicks by the true ones, and predicts the next. One item
/// is one node.
template <class T>
struct CorrectKicks {
  /// The predictor is kick + trend (kick - last). With this value, a plasma oscillation neither grows nor
  /// decays up to the fourth power of ω dt.
  static constexpr T trend = T{2} / 5;

  kernels::NodeItems items;
  const Vec3<T>* kicks;
  Vec3<T>*last, *foreseen;
  typename kernels::RateSink<T>::Target fields;  ///< with no array, the kicks only start the predictor

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const auto [element, node] = items[item];
    if (element >= items.entries) return;
    const Vec3<T> kick = kicks[item];
    const bool is_true = fields.array.values != nullptr;
    if (is_true) fields.add(element, node, kick - foreseen[item]);
    foreseen[item] = is_true ? kick + trend * (kick - last[item]) : kick;
    last[item] = kick;
  }
};

}  // namespace curlew::dg
