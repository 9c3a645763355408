// The kernels of a bunch's source. An element's rates are a sum of fixed patterns, each times one waveform at
// one z. The elements are sorted by z, and a launch covers those that the bunch may reach.
#pragma once

#include "physics/stage_time.hpp"
#include "physics/term_views.hpp"

namespace curlew::em {

/// Interpolates samples that are zero beyond their ends. The place is in samples.
CURLEW_HOST_DEVICE double cubic_at(const double* samples, int count, double place) {
  if (!(place >= 1 && place < count - 2)) return 0;
  const double* const near = samples + static_cast<int>(place);
  const double x = place - static_cast<int>(place);
  return (x + 1) * (x - 2) * ((x - 1) * near[0] - x * near[1]) / 2 +
         x * (x - 1) * ((x + 1) * near[2] - (x - 2) * near[-1]) / 6;
}

struct BunchEntry {
  int slot;
  int first_term, term_count;
};

struct BunchTerm {
  int row;
  double delay;  ///< in samples
};

/// The entries of one launch.
struct EntryRun {
  const BunchEntry* entries;
  int count;                 ///< of all
  kernels::StepValue first;  ///< negative if the source is off

  /// One beyond the last has no terms.
  CURLEW_HOST_DEVICE BunchEntry operator[](std::int64_t place) const {
    const auto start = static_cast<std::int64_t>(first());
    return start >= 0 && start + place < count ? entries[start + place] : BunchEntry{};
  }
};

/// One item is one term of one entry.
template <class T>
struct SampleWaveforms {
  EntryRun run;
  int most_terms;
  const BunchTerm* terms;
  const double* waveforms;  ///< double, since the stage's weights nearly cancel
  int samples;
  kernels::StepValue start;  ///< in samples
  kernels::StageTime now;    ///< in samples after the start
  T* strengths;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const BunchEntry entry = run[item / most_terms];
    if (item % most_terms >= entry.term_count) return;
    const BunchTerm term = terms[entry.first_term + item % most_terms];
    double sum = 0;
    for (int i = 0; i < now.samples; ++i) {
      sum += now.weights[i] * cubic_at(waveforms + std::int64_t{term.row} * samples, samples,
                                       start() + now.times[i] - term.delay);
    }
    strengths[item] = static_cast<T>(sum);
  }
};

/// One item is one node of one entry.
template <class T>
struct AddBunchRates {
  EntryRun run;
  int most_terms, nodes;
  const T* strengths;
  const EH<T>* patterns;  ///< [term][node]
  kernels::RateSink<T> rates;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const BunchEntry entry = run[item / nodes];
    if (entry.term_count == 0) return;
    const auto node = static_cast<int>(item % nodes);
    const T* const own = strengths + item / nodes * most_terms;
    EH<T> sum{};
    for (int i = 0; i < entry.term_count; ++i) {
      sum = sum + own[i] * patterns[std::int64_t{entry.first_term + i} * nodes + node];
    }
    rates.add(entry.slot, node, sum);
  }
};

}  // namespace curlew::em
