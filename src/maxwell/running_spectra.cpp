#include "maxwell/running_spectra.hpp"

#include <fmt/format.h>

#include "checkpoint/state.hpp"
#include "core/text.hpp"
#include "device/launch.hpp"
#include "physics/running_spectra.hpp"

namespace curlew {

struct RunningSpectra::Arrays {
  Buffer<double> frequencies;
  Buffer<PhasePair> phases;
  Buffer<double> samples;
  Buffer<Phase> totals, estimates;
  Buffer<double> integrals;
};

RunningSpectra::RunningSpectra(const Solver& solver, std::int64_t values, const Frequencies& frequencies)
    : solver_(&solver), values_(values), frequencies_(frequencies.hertz) {
  Device& device = space().device;
  const std::size_t count = frequencies_.size();
  const double bytes = bytes_per_sum * static_cast<double>(values * count);
  if (const auto free = static_cast<double>(device.free_bytes()); bytes > free) {
    throw InputError(
        frequencies.origin,
        fmt::format(
            "the sums need {} on one rank, which has {} free. Ask for fewer frequencies, or use more ranks.",
            format_quantity(bytes, "B"), format_quantity(free, "B")));
  }
  arrays_ = std::make_unique<Arrays>(Arrays{{device, frequencies_},
                                            {device, count * samples_per_batch},
                                            Buffer<double>::zeros(device, values * samples_per_batch),
                                            Buffer<Phase>::zeros(device, values * count),
                                            Buffer<Phase>::zeros(device, values * count),
                                            {device, count}});
}

RunningSpectra::~RunningSpectra() = default;

void RunningSpectra::add(const Sample& sample) {
  if (arrays_->totals.size() == 0) return;
  this->sample(sample.time, arrays_->samples.data() + std::ssize(waiting_) * values_);
  waiting_.push_back(sample);
  if (waiting_.size() == samples_per_batch) flush();
}

void RunningSpectra::start_block() {
  flush();
  space().device.stream().copy(arrays_->estimates.data(), arrays_->totals.data(), arrays_->totals.bytes());
}

void RunningSpectra::clear() {
  waiting_.clear();
  for (const Buffer<Phase>* sums : {&arrays_->totals, &arrays_->estimates}) {
    space().device.stream().fill(sums->data(), 0, sums->bytes());
  }
}

void RunningSpectra::keep(const State& state) {
  flush();
  const std::optional<std::vector<LocalFace>> places = owners();
  for (const auto& [name, sums] :
       {std::pair{"totals", &arrays_->totals}, {"estimates", &arrays_->estimates}}) {
    const std::span numbers(reinterpret_cast<double*>(sums->data()), 2 * sums->size());
    if (!places) {
      state.sums(name, numbers);
    } else if (numbers.empty()) {
      state.rows<double>(name, {});
    } else {
      const std::int64_t each = 2 * values_ / std::ssize(*places);
      const auto start_of = [&](int entry) { return entry * each; };
      state.rows<double>(
          name, {{numbers,
                  RowLayout::of(*places, start_of, {{std::ssize(frequencies_), 2 * values_}, {each, 1}})}});
    }
  }
}

void RunningSpectra::flush() {
  if (waiting_.empty()) return;
  SetBatchPhases phases{{}, arrays_->frequencies.data(), arrays_->phases.data()};
  for (std::size_t i = 0; i < waiting_.size(); ++i) {
    phases.samples[i] = {waiting_[i].time, waiting_[i].in_total, waiting_[i].in_estimate};
  }
  waiting_.clear();
  for_each(space().device, std::ssize(arrays_->phases), phases);
  const AddBatch batch{values_,
                       static_cast<int>(frequencies_.size()),
                       arrays_->samples.data(),
                       arrays_->phases.data(),
                       arrays_->totals.data(),
                       arrays_->estimates.data()};
  for_each(space().device, batch.count(), batch);
}

const Phase* RunningSpectra::estimates(int frequency) {
  flush();
  return arrays_->estimates.data() + frequency * values_;
}

std::vector<double> RunningSpectra::integrate(const std::function<void(int, double*)>& queue) const {
  for (int i = 0; i < std::ssize(frequencies_); ++i) queue(i, arrays_->integrals.data() + i);
  std::vector<double> integrals = arrays_->integrals.to_host();
  space().ranks.sum(integrals);
  return integrals;
}

}  // namespace curlew
