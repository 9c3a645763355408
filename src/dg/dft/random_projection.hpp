#pragma once

// The kernels of a StateSketch.

#include <cstdint>

#include "core/hash.hpp"
#include "core/host_device.hpp"

namespace curlew::dg {

/// Some nodes of one element, whose values are added up with random signs.
struct SketchEntry {
  std::int64_t start;  ///< of the element in the array
  std::uint32_t seed;
  int first_node;
  double scale;  ///< 0 for padding
};

/// One number that each node has.
struct SketchedVariable {
  std::int64_t offset;
  double weight;
};

/// One item is one channel of one slice of the entries.
template <class T>
struct ProjectEntries {
  const T* values;
  const SketchEntry* entries;  ///< [slice][entry][channel]
  int channels, entries_per_slice;
  const SketchedVariable* variables;
  int variable_count;
  int nodes, node_step;
  std::int64_t node_stride;
  double* sums;  ///< [slice][channel]

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const SketchEntry* entry = entries + item / channels * channels * entries_per_slice + item % channels;
    double sum = 0;
    for (int i = 0; i < entries_per_slice && entry->scale != 0; ++i, entry += channels) {
      sum += entry->scale * signed_sum(*entry);
    }
    sums[item] = sum;
  }

 private:
  CURLEW_HOST_DEVICE double signed_sum(const SketchEntry& entry) const {
    double sum = 0;
    for (int variable = 0; variable < variable_count; ++variable) {
      const T* const own = values + entry.start + variables[variable].offset;
      std::uint64_t signs = hashed(std::uint64_t{entry.seed} << 16 | static_cast<unsigned>(variable));
      double part = 0;
      for (int node = entry.first_node; node < nodes; node += node_step, signs = signs >> 1 | signs << 63) {
        part += (2 * static_cast<double>(signs & 1) - 1) * own[node * node_stride];
      }
      sum += variables[variable].weight * part;
    }
    return sum;
  }
};

}  // namespace curlew::dg
