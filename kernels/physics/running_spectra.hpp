// Spectra of any list of numbers; see maxwell/running_spectra.hpp.
#pragma once

#include <cstdint>

#include "core/arithmetic.hpp"
#include "physics/fourier_terms.hpp"

namespace curlew {

inline constexpr int samples_per_batch = 16;

/// When a row of samples was taken, and how much it counts in each of the two sums.
struct SampleWeights {
  double time;
  double in_total, in_estimate;
};

struct PhasePair {
  Phase in_total, in_estimate;
};

/// One item is one sample of one frequency.
struct SetBatchPhases {
  SampleWeights samples[samples_per_batch];
  const double* frequencies;
  PhasePair* phases;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const SampleWeights sample = samples[item % samples_per_batch];
    const double frequency = frequencies[item / samples_per_batch];
    phases[item] = {phase_at(frequency, sample.time, sample.in_total),
                    phase_at(frequency, sample.time, sample.in_estimate)};
  }
};

/// Adds a batch at once, so that the sums pass through memory seldom. One item is one value, for a few
/// frequencies.
struct AddBatch {
  static constexpr int frequencies_per_item = 8;

  std::int64_t values;
  int frequency_count;
  const double* samples;    ///< [sample][value]
  const PhasePair* phases;  ///< [frequency][sample]
  Phase* totals;            ///< [frequency][value]
  Phase* estimates;         ///< the same

  CURLEW_HOST_DEVICE std::int64_t count() const {
    return values * groups_of(frequencies_per_item, frequency_count);
  }

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const std::int64_t value = item % values;
    double own[samples_per_batch];
    for (int i = 0; i < samples_per_batch; ++i) own[i] = samples[i * values + value];
    const std::int64_t first = item / values * frequencies_per_item;
    for (std::int64_t frequency = first;
         frequency < first + frequencies_per_item && frequency < frequency_count; ++frequency) {
      const std::int64_t place = frequency * values + value;
      Phase total = totals[place];
      Phase estimate = estimates[place];
      for (int i = 0; i < samples_per_batch; ++i) {
        const PhasePair phase = phases[frequency * samples_per_batch + i];
        total = {total.real + own[i] * phase.in_total.real,
                 total.imaginary + own[i] * phase.in_total.imaginary};
        estimate = {estimate.real + own[i] * phase.in_estimate.real,
                    estimate.imaginary + own[i] * phase.in_estimate.imaginary};
      }
      totals[place] = total;
      estimates[place] = estimate;
    }
  }
};

}  // namespace curlew
