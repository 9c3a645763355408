#include "dg/dft/running_spectra.hpp"

namespace curlew::dg {

constexpr int total_window = 0, estimate_window = 1;

RunningSpectra::RunningSpectra(const Solver& solver, std::int64_t values, const Frequencies& frequencies)
    : solver_(&solver),
      values_(values),
      frequencies_(frequencies.hertz),
      dft_(space().device, values, frequencies, BufferedSampler::batch, BufferedSampler::windows),
      samples_(device::Buffer<double>::zeros(space().device, values * BufferedSampler::batch)),
      integrals_(space().device, frequencies_.size()) {}

void RunningSpectra::add(const Sample& sample) {
  if (values_ == 0 || frequencies_.empty()) return;
  this->sample(sample.time, samples_.data() + std::ssize(waiting_) * values_);
  waiting_.push_back({sample.time, {sample.in_total, sample.in_estimate}, sample.stretch});
  if (waiting_.size() == BufferedSampler::batch) flush();
}

void RunningSpectra::start_block() {
  flush();
  const std::span<double> totals = dft_.numbers(total_window, 0, dft_.frequency_count());
  space().device.stream().copy(dft_.sums(estimate_window, 0), totals.data(), totals.size_bytes());
}

void RunningSpectra::clear() {
  waiting_.clear();
  dft_.clear();
}

void RunningSpectra::serialize(const checkpoint::State& state) {
  flush();
  const std::optional<std::vector<mesh::LocalFace>> places = owners();
  for (const auto& [name, window] : {std::pair{"totals", total_window}, {"estimates", estimate_window}}) {
    const std::span<double> numbers = dft_.numbers(window, 0, dft_.frequency_count());
    if (!places) {
      state.sums(name, numbers);
    } else if (numbers.empty()) {
      state.rows<double>(name, {});
    } else {
      const std::int64_t each = 2 * values_ / std::ssize(*places);
      const auto start_of = [&](int entry) { return entry * each; };
      state.rows<double>(
          name, {{numbers, checkpoint::RowLayout::of(*places, start_of,
                                                     {{std::ssize(frequencies_), 2 * values_}, {each, 1}})}});
    }
  }
}

void RunningSpectra::flush() {
  if (!waiting_.empty()) dft_.add(BufferedSampler{values_, samples_.data()}, waiting_);
  waiting_.clear();
}

const DeviceComplex* RunningSpectra::estimates(int frequency) {
  flush();
  return dft_.sums(estimate_window, frequency);
}

const DeviceComplex* RunningSpectra::totals(int frequency) {
  flush();
  return dft_.sums(total_window, frequency);
}

std::vector<double> RunningSpectra::integrate(const std::function<void(int, double*)>& queue) const {
  for (int i = 0; i < std::ssize(frequencies_); ++i) queue(i, integrals_.data() + i);
  std::vector<double> integrals = integrals_.to_host();
  space().ranks.sum(integrals);
  return integrals;
}

}  // namespace curlew::dg
