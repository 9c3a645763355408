#pragma once

#include <cstdint>
#include <vector>

#include "core/complex.hpp"
#include "dg/dft/power_spectra.hpp"

namespace curlew::dg {

/// The spectra of a random sketch of weighted fields: a few channels, each a sum of values with random signs.
/// The dot product of two sketches estimates that of the fields, to about 1/√channels of their norms.
///
/// The choices are hashed from the numbers of the elements, so they do not depend on the ranks.
class PowerSketch final : public RunningSpectra {
 public:
  /// Each value goes into so many channels. With only one, two hot spots might cancel.
  static constexpr int copies = 4;

  /// It samples what `fields` samples, which must outlive it. `channels` is a multiple of `copies`.
  PowerSketch(const PowerSpectra& fields, int channels, const Frequencies& frequencies);

  int channels() const { return channels_; }

  // All ranks must call these, and all get [frequency][factor][channel].
  std::vector<Complex> all_estimates();
  std::vector<Complex> totals_at(const std::vector<int>& frequency_numbers);
  void sample(double time, double* values) const override;
  std::optional<std::vector<mesh::LocalFace>> owners() const override { return std::nullopt; }

 private:
  void choose_channels(const std::vector<mesh::LocalFace>& places);
  std::vector<Complex> summed_over_ranks(const std::vector<const DeviceComplex*>& pieces,
                                         std::size_t length) const;

  const PowerSpectra* fields_;
  Weighting weighting_;
  int channels_;
  std::int64_t owner_count_ = 0, slices_ = 0;
  device::Buffer<std::int64_t> starts_;
  device::Buffer<std::uint16_t> entries_;
  device::Buffer<double> nodal_, weighted_, of_slices_;
};

}  // namespace curlew::dg
