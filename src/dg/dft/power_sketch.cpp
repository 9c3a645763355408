#include "dg/dft/power_sketch.hpp"

#include <cmath>
#include <numeric>
#include <span>

#include "core/arithmetic.hpp"
#include "core/hash.hpp"
#include "device/launch.hpp"
#include "dg/dft/add_rows.hpp"
#include "dg/dft/sketch_sums.hpp"

namespace curlew::dg {

PowerSketch::PowerSketch(const PowerSpectra& fields, int channels, const Frequencies& frequencies)
    : RunningSpectra(fields.solver(), std::int64_t{channels} * fields.weighting().factors, frequencies),
      fields_(&fields),
      weighting_(fields.weighting()),
      channels_(channels) {
  const std::vector<mesh::LocalFace> places = fields.owners().value();
  owner_count_ = std::ssize(places);
  slices_ = groups_of(SketchSlices::values_per_slice, owner_count_ * weighting_.weighted_per_owner());
  choose_channels(places);
  device::Device& device = space().device;
  nodal_ = device::Buffer<double>(device, owner_count_ * weighting_.values_per_owner());
  weighted_ =
      device::Buffer<double>(device, owner_count_ * weighting_.weighted_per_owner() * weighting_.factors);
  of_slices_ = device::Buffer<double>(device, slices_ * weighting_.factors * channels);
}

void PowerSketch::choose_channels(const std::vector<mesh::LocalFace>& places) {
  const int each = weighting_.weighted_per_owner(), choices = channels_ / copies;
  const auto for_each_entry = [&](const auto& take) {
    for (std::int64_t value = 0; value < owner_count_ * each; ++value) {
      const mesh::LocalFace& place = places[value / each];
      const std::int64_t face =
          std::int64_t{faces_per_element} * space().part[place.element].number.value() + place.face;
      const std::int64_t slice = value / SketchSlices::values_per_slice;
      for (int copy = 0; copy < copies; ++copy) {
        const std::uint64_t bits = hashed((face * each + value % each) * copies + copy);
        const int channel = copy * choices + static_cast<int>((bits >> 1) % choices);
        take(slice * channels_ + channel, 2 * (value % SketchSlices::values_per_slice) + (bits & 1));
      }
    }
  };

  std::vector<std::int64_t> starts(slices_ * channels_ + 1);
  for_each_entry([&](std::int64_t list, std::uint64_t /*entry*/) { ++starts[list + 1]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  starts_ = {space().device, starts};
  std::vector<std::uint16_t> entries(starts.back());
  for_each_entry([&](std::int64_t list, std::uint64_t entry) {
    entries[starts[list]++] = static_cast<std::uint16_t>(entry);
  });
  entries_ = {space().device, entries};
}

void PowerSketch::sample(double time, double* values) const {  // NOLINT(readability-non-const-parameter)
  if (owner_count_ == 0) return;
  device::Device& device = space().device;
  fields_->sample(time, nodal_.data());
  const std::int64_t each = owner_count_ * weighting_.weighted_per_owner();
  for (int factor = 0; factor < weighting_.factors; ++factor) {
    for_each(device, owner_count_ * weighting_.points,
             WeighColumns{weighting_, factor, 1, 0, nodal_.data(), weighted_.data() + factor * each});
  }
  for_each(device, std::ssize(of_slices_),
           SketchSlices{weighting_.factors, channels_, each, starts_.data(), entries_.data(),
                        1 / std::sqrt(copies), weighted_.data(), of_slices_.data()});
  const int width = weighting_.factors * channels_;
  for_each(device, width, AddRows{of_slices_.data(), static_cast<int>(slices_), width, values});
}

std::vector<Complex> PowerSketch::summed_over_ranks(const std::vector<const DeviceComplex*>& pieces,
                                                    std::size_t length) const {
  std::vector<Complex> sums(pieces.size() * length);
  device::Stream& stream = space().device.stream();
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    stream.copy(sums.data() + i * length, pieces[i], length * sizeof(Complex));
  }
  stream.synchronize();
  space().ranks.sum(std::span(reinterpret_cast<double*>(sums.data()), 2 * sums.size()));
  return sums;
}

std::vector<Complex> PowerSketch::all_estimates() {
  return summed_over_ranks({estimates(0)}, frequencies().size() * weighting_.factors * channels_);
}

std::vector<Complex> PowerSketch::totals_at(const std::vector<int>& frequency_numbers) {
  std::vector<const DeviceComplex*> pieces;
  pieces.reserve(frequency_numbers.size());
  for (const int frequency : frequency_numbers) pieces.push_back(totals(frequency));
  return summed_over_ranks(pieces, std::size_t{1} * weighting_.factors * channels_);
}

}  // namespace curlew::dg
