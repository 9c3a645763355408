// The kernel of a ModalContent.
#pragma once

#include "dg/dft/dft.hpp"
#include "physics/out_of_line.hpp"

namespace curlew::dg {

/// Each element has a few sums of its modal coefficients with random signs: some over the modes of the
/// highest degree, and the others over all.
inline constexpr int top_signals = 4, modal_signals = 6;
inline constexpr int most_modal_frequencies = 5;

template <class T>
struct ModalEntry {
  int slot;
  int first_weight;  ///< of its pattern of signs
  T root_of_permittivity, root_of_permeability;
};

/// Adds one sample to the DFTs of those sums. One item is one element.
template <class T>
struct AddModalSamples {
  kernels::FieldView<const T> fields;
  std::int64_t items;
  const ModalEntry<T>* entries;
  const EH<T>* weights;  ///< [pattern][node][signal]
  int frequencies;
  DeviceComplex phasors[most_modal_frequencies];
  DeviceComplex* sums;  ///< [frequency][signal][item]

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const ModalEntry<T> entry = entries[item];
    T signals[modal_signals] = {};
    const EH<T>* weight = weights + entry.first_weight;
    for (int node = 0; node < fields.layout.nodes; ++node) {
      const EH<T> q = fields.read(entry.slot, node);
      const Vec3<T> e = entry.root_of_permittivity * q.E, h = entry.root_of_permeability * q.H;
      CURLEW_UNROLL
      for (int i = 0; i < modal_signals; ++i, ++weight) signals[i] += dot(weight->E, e) + dot(weight->H, h);
    }
    DeviceComplex* sum = sums + item;
    for (int f = 0; f < frequencies; ++f) {
      CURLEW_UNROLL
      for (int i = 0; i < modal_signals; ++i, sum += items) {
        *sum = {sum->real + signals[i] * phasors[f].real, sum->imaginary + signals[i] * phasors[f].imaginary};
      }
    }
  }
};

}  // namespace curlew::dg
