// Light work on the fields, for generic launches. None of it depends on the layout.
#pragma once

#include <cstdint>

#include "core/arithmetic.hpp"
#include "physics/operator_view.hpp"

namespace curlew {

/// Copies faces into halo slots. One item is one node of one face.
template <class T>
struct PackFaces {
  OperatorView<T> op;
  FieldView<const T> fields;
  const FaceLink* faces;
  EH<T>* packed;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const FaceLink face = faces[item / op.nodes_per_face];
    const int node =
        op.face_nodes[face.face() * op.nodes_per_face + static_cast<int>(item % op.nodes_per_face)];
    packed[item] = fields.read(face.element(), node);
  }
};

/// Terms of the integral of (ε E² + μ H²) / 2. One item is a few rows of one element's mass factor.
template <class T>
struct EnergyTerms {
  static constexpr int rows = 4;

  OperatorView<T> op;
  FieldView<const T> fields;
  const T* mass_factor;  ///< [column][row], with rows padded to whole items
  double scale;

  CURLEW_HOST_DEVICE int items_per_element() const { return groups_of(rows, op.nodes_per_element); }

  CURLEW_HOST_DEVICE double operator()(std::int64_t item) const {
    const auto element = static_cast<int>(item / items_per_element());
    const int first_row = rows * static_cast<int>(item % items_per_element());
    EH<T> modes[rows] = {};
    for (int node = first_row; node < op.nodes_per_element; ++node) {
      const EH<T> q = fields.read(element, node);
      const T* const column = mass_factor + (node * items_per_element() * rows + first_row);
      for (int row = 0; row < rows; ++row) modes[row] = modes[row] + column[row] * q;
    }
    double e_squared = 0;
    double h_squared = 0;
    for (const EH<T>& mode : modes) {
      const EH<double> wide = convert<double>(mode);
      e_squared += dot(wide.E, wide.E);
      h_squared += dot(wide.H, wide.H);
    }
    const Medium<T> medium = op.medium(element);
    const double volume = std::abs(op.edges(element).jacobian()) / 6.0;
    return scale * volume *
           (e_squared / medium.inverse_permittivity + h_squared / medium.inverse_permeability) / 2;
  }
};

/// The fields at one point of one element. There is one item.
template <class T>
struct SamplePoint {
  FieldView<const T> fields;
  int element;
  const double* weights;
  double h_unit;
  double* values;

  CURLEW_HOST_DEVICE void operator()(std::int64_t /*item*/) const {
    EH<double> sum{};
    for (int node = 0; node < fields.layout.nodes; ++node) {
      sum = sum + weights[node] * convert<double>(fields.read(element, node));
    }
    store_vector(values, 1, sum.E);
    store_vector(values + 3, 1, h_unit * sum.H);
  }
};

/// From one layout to another. One item is one node.
template <class T>
struct CopyFields {
  FieldView<const T> from;
  FieldView<T> to;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const auto element = static_cast<int>(item / to.layout.nodes);
    const auto node = static_cast<int>(item % to.layout.nodes);
    to.write(element, node, from.read(element, node));
  }
};

/// Noise that depends on an element's key, and not on its rank or place. One item is one node.
template <class T>
struct FillWithNoise {
  struct Element {
    std::uint64_t key;
    T e_amplitude, h_amplitude;
  };

  FieldView<T> fields;
  const Element* elements;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const auto index = static_cast<int>(item / fields.layout.nodes);
    const auto node = static_cast<int>(item % fields.layout.nodes);
    const Element element = elements[index];
    const std::uint64_t first = (element.key * fields.layout.nodes + node) * field_components;
    const Vec3<T> e{uniform(first), uniform(first + 1), uniform(first + 2)};
    const Vec3<T> h{uniform(first + 3), uniform(first + 4), uniform(first + 5)};
    fields.write(index, node, EH<T>{element.e_amplitude * e, element.h_amplitude * h});
  }

 private:
  /// In [-1, 1), by the SplitMix64 hash. It has 24 bits, so both precisions get the same number.
  CURLEW_HOST_DEVICE static T uniform(std::uint64_t counter) {
    std::uint64_t bits = (counter + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return static_cast<T>(bits >> 40) / (1 << 23) - 1;
  }
};

}  // namespace curlew
