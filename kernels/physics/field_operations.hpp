// Small functors on the fields, for generic launches. They work with any layout.
#pragma once

#include <cstdint>

#include "core/arithmetic.hpp"
#include "core/hash.hpp"
#include "physics/operator_view.hpp"
#include "physics/upwind_flux.hpp"

namespace curlew::kernels {

struct FaceToPack {
  int element;
  int first_node;  ///< its offset in `node_lists`
  int place;       ///< its index among the packed faces
};

/// How a face of one part of a Bloch wave takes in the other part, on its way across a periodic pair.
template <class T>
struct BlochTurn {
  int other_element;
  T of_own, of_other;
};

/// Copies faces into halo slots. One item is one node of one face.
template <class T>
struct PackFaces {
  FieldView<const T> fields;
  const FaceToPack* faces;
  const std::uint8_t* node_lists;
  int nodes_per_face;
  EH<T>* packed;
  const BlochTurn<T>* turns;  ///< one for each face, or null

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const FaceToPack face = faces[item / nodes_per_face];
    const auto i = static_cast<int>(item % nodes_per_face);
    const int node = node_lists[face.first_node + i];
    EH<T> value = fields.read(face.element, node);
    if (turns != nullptr) {
      const BlochTurn<T> turn = turns[item / nodes_per_face];
      value = turn.of_own * value + turn.of_other * fields.read(turn.other_element, node);
    }
    packed[std::int64_t{face.place} * nodes_per_face + i] = value;
  }
};

/// A face whose exterior trace is a ghost value, which a term writes to a halo slot.
struct GhostLink {
  int element, face;
  int slot;
  bool is_wall;  ///< set for the first column alone, since all share the number
};

/// Links faces to their ghost slots. One item is one face.
template <class T>
struct LinkGhosts {
  const GhostLink* ghosts;
  FaceLink* links;
  T* numbers;
  Batch batch;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const GhostLink ghost = ghosts[item];
    links[ElementRows::link(ghost.element, ghost.face)] = FaceLink::to_halo(ghost.slot);
    if (ghost.is_wall) {
      const int row = ElementRows::outside_share + ghost.face;
      numbers[ElementRows::number(batch.plain_slot(ghost.element), row)] = WallShare::pec;
    }
  }
};

/// The terms of the energy  ∫ (E·D + H·B) / 2.  One item is a few rows of a matrix R for which |R q|² is the
/// element's mean of q². R is the mass matrix's factor or, for general elements, has a row per quadrature
/// point.
template <class T>
struct EnergyTerms {
  static constexpr int rows = 4;

  OperatorView<T> op;
  const WeightView<T>* weights;  ///< one per time level that has general tiles
  int weight_count;
  FieldView<const T> a, b;  ///< the same for an energy; otherwise E and H are a's, and D and B are b's
  const T* mass_factor;     ///< [column][row], with rows padded to whole items
  const T* to_quadrature;   ///< the same
  double scale;
  Batch batch;  ///< whose slots index `a` and `b`
  int column;

  CURLEW_HOST_DEVICE int plain_rows() const { return padded_to(rows, op.nodes_per_element); }
  CURLEW_HOST_DEVICE int general_rows() const { return padded_to(rows, op.weights.points); }
  CURLEW_HOST_DEVICE const WeightView<T>* weights_of(int element) const {
    for (int i = 0; i < weight_count; ++i) {
      if (weights[i].tiles.contains(element / tile_size)) return weights + i;
    }
    return nullptr;
  }

  CURLEW_HOST_DEVICE int items_per_element() const {
    return (weight_count > 0 ? general_rows() : plain_rows()) / rows;
  }

  CURLEW_HOST_DEVICE double operator()(std::int64_t item) const {
    const int element = batch.slot(static_cast<int>(item / items_per_element()), column);
    const int first_row = rows * static_cast<int>(item % items_per_element());
    const WeightView<T>* const general = weights_of(element);
    const bool is_general = general != nullptr;
    const T* const matrix = is_general ? to_quadrature : mass_factor;
    const int height = is_general ? general_rows() : plain_rows();

    const int first_node = is_general ? 0 : first_row;
    const Products of_a = multiply(matrix + first_row, height, a, element, first_node);
    const Products of_b =
        a.values == b.values ? of_a : multiply(matrix + first_row, height, b, element, first_node);
    double electric = 0;
    double magnetic = 0;
    for (int row = 0; row < rows; ++row) {
      const EH<double> q = convert<double>(of_a.values[row]);
      EH<double> density = convert<double>(of_b.values[row]);
      if (is_general && first_row + row < op.weights.points) {
        const auto own = general->at(element, first_row + row);
        density = {inverse(convert<double>(own.for_e)) * density.E,
                   inverse(convert<double>(own.for_h)) * density.H};
      }
      electric += dot(q.E, density.E);
      magnetic += dot(q.H, density.H);
    }
    const Medium<T> medium = op.medium(element);
    const double volume = std::abs(op.edges(element).jacobian()) / 6.0;
    return scale * volume *
           (electric / medium.inverse_permittivity + magnetic / medium.inverse_permeability) / 2;
  }

 private:
  struct Products {
    EH<T> values[rows];
  };

  CURLEW_HOST_DEVICE Products multiply(const T* matrix, int height, const FieldView<const T>& fields,
                                       int element, int first_node) const {
    Products sums{};
    for (int node = first_node; node < op.nodes_per_element; ++node) {
      const EH<T> q = fields.read(element, node);
      for (int row = 0; row < rows; ++row) {
        sums.values[row] = sums.values[row] + matrix[node * height + row] * q;
      }
    }
    return sums;
  }
};

struct PointToSample {
  int element;
  int place;            ///< its index among the results
  Mat3<double> unbend;  ///< the Piola map from stored to physical fields
};

/// The fields at fixed points. One item is one point.
template <class T>
struct SamplePoints {
  FieldView<const T> fields;
  const PointToSample* points;
  const double* weights;  ///< [point][node]
  double h_unit;
  double* values;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const PointToSample point = points[item];
    const double* const own_weights = weights + item * fields.layout.nodes;
    EH<double> sum{};
    for (int node = 0; node < fields.layout.nodes; ++node) {
      sum = sum + own_weights[node] * convert<double>(fields.read(point.element, node));
    }
    double* const own = values + std::int64_t{point.place} * field_components;
    store_vector(own, 1, point.unbend * sum.E);
    store_vector(own + 3, 1, h_unit * (point.unbend * sum.H));
  }
};

/// Noise that depends only on an element's key, not on the partition. One item is one node.
template <class T>
struct FillWithNoise {
  struct Element {
    std::uint64_t key;
    T e_amplitude, h_amplitude;
  };

  FieldView<T> fields;
  const Element* elements;
  bool adds;  ///< to the fields, and does not replace them

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const auto index = static_cast<int>(item / fields.layout.nodes);
    const auto node = static_cast<int>(item % fields.layout.nodes);
    const Element element = elements[index];
    const std::uint64_t first = (element.key * fields.layout.nodes + node) * field_components;
    const Vec3<T> e{uniform(first), uniform(first + 1), uniform(first + 2)};
    const Vec3<T> h{uniform(first + 3), uniform(first + 4), uniform(first + 5)};
    const EH<T> noise{element.e_amplitude * e, element.h_amplitude * h};
    fields.write(index, node, adds ? fields.read(index, node) + noise : noise);
  }

 private:
  /// Uniform in [-1, 1), with 24 bits, so that both precisions get the same number.
  CURLEW_HOST_DEVICE static T uniform(std::uint64_t counter) {
    return static_cast<T>(hashed(counter) >> 40) / (1 << 23) - 1;
  }
};

/// The terms of a plain sum over an array.
struct ListedTerms {
  const double* terms;

  CURLEW_HOST_DEVICE double operator()(std::int64_t item) const { return terms[item]; }
};

}  // namespace curlew::kernels
