#include "signal/ring_down.hpp"

#include <Eigen/Dense>
#include <algorithm>
#include <functional>

#include "core/hash.hpp"

namespace curlew::signal {
namespace {

/// Complex vectors as two real columns, on which a real matrix acts at its full speed.
using Parts = Eigen::MatrixX2d;

auto upper_triangle(const std::vector<double>& values, Eigen::Index size) {
  return Eigen::MatrixXd::Map(values.data(), size, size);
}

}  // namespace

std::vector<std::int64_t> RingDown::pick_taps(std::int64_t count) {
  const std::int64_t taps = std::min<std::int64_t>(count, most_taps);
  std::vector<std::int64_t> picked;
  for (std::int64_t tap = 0; tap < taps; ++tap) {
    const std::int64_t first = count * tap / taps, end = count * (tap + 1) / taps;
    picked.push_back(end == count ? end - 1 : first + static_cast<std::int64_t>(hashed(tap) % (end - first)));
  }
  return picked;
}

RingDown::RingDown(std::vector<std::int64_t> ages, const std::vector<std::span<const double>>& states,
                   double round_off)
    : ages_(std::move(ages)) {
  const Eigen::Index taps = std::ssize(ages_), channels = std::ssize(states.front());
  Eigen::MatrixXd matrix = Eigen::MatrixXd::Zero(channels + taps, taps);
  for (Eigen::Index tap = 0; tap < taps; ++tap) {
    matrix.col(tap).head(channels) = Eigen::VectorXd::Map(states[tap].data(), channels);
    size_ = std::max(size_, matrix.col(tap).stableNorm());
  }
  if (size_ > 0) matrix /= size_;
  // A little noise of its own at each tap keeps the factor regular, even where the state is zero.
  for (Eigen::Index tap = 0; tap < taps; ++tap) {
    matrix(channels + tap, tap) = round_off / 10 * std::max(matrix.col(tap).norm(), round_off);
  }
  const Eigen::MatrixXd factor =
      matrix.householderQr().matrixQR().topRows(taps).triangularView<Eigen::Upper>();
  triangle_.assign(factor.data(), factor.data() + factor.size());
}

int RingDown::taps_reached(std::int64_t age) const {
  return static_cast<int>(std::ranges::upper_bound(ages_, age, std::greater{}) - ages_.begin());
}

RingDown::Filter RingDown::filter(Complex exponent) const {
  const Eigen::Index count = std::ssize(ages_);
  std::vector<Complex> phasors(count);
  Parts solution(count, 2);
  for (Eigen::Index tap = 0; tap < count; ++tap) {
    phasors[tap] = std::exp(-exponent * static_cast<double>(ages_[tap]));
    solution.row(tap) << phasors[tap].real(), -phasors[tap].imag();
  }
  const auto factor = upper_triangle(triangle_, count);
  factor.transpose().triangularView<Eigen::Lower>().solveInPlace(solution);
  factor.triangularView<Eigen::Upper>().solveInPlace(solution);

  Filter filter{exponent, std::vector<Complex>(count), std::vector<Complex>(count + 1)};
  for (Eigen::Index tap = count - 1; tap >= 0; --tap) {
    filter.taps[tap] = {solution(tap, 0), solution(tap, 1)};
    filter.weights[tap] = filter.weights[tap + 1] + filter.taps[tap] * phasors[tap];
  }
  const Complex scale = 1.0 / filter.weights.front();
  for (Complex& tap : filter.taps) tap *= scale;
  for (Complex& weight : filter.weights) weight *= scale;
  return filter;
}

RingDown::Residual RingDown::residual(const Filter& filter) const {
  const Eigen::Index count = std::ssize(ages_);
  Parts taps(count, 2), moments(count, 2);
  for (Eigen::Index tap = 0; tap < count; ++tap) {
    taps.row(tap) << filter.taps[tap].real(), filter.taps[tap].imag();
    moments.row(tap) = static_cast<double>(ages_[tap]) * taps.row(tap);
  }
  const auto factor = upper_triangle(triangle_, count);
  return {size_ * factor.lazyProduct(taps).norm(), size_ * factor.lazyProduct(moments).norm()};
}

std::vector<Complex> RingDown::spectra(const Filter& filter, std::span<const double> rows, int width,
                                       int channels) const {
  const std::int64_t last = std::ssize(rows) / width - 1;
  const Complex turn = std::exp(-filter.exponent);
  std::vector<Complex> sums(channels);
  Complex phasor = 1;
  std::size_t reached = 0;
  for (std::int64_t sample = 0; sample < last; ++sample, phasor *= turn) {
    if (ages_[reached] == last - sample) ++reached;
    const Complex factor = filter.weights[reached] * phasor;
    const double* const row = rows.data() + sample * width;
    for (int channel = 0; channel < channels; ++channel) sums[channel] += factor * row[channel];
  }
  return sums;
}

}  // namespace curlew::signal
