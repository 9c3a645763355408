#include "em/sources/layered_signals.hpp"

#include <Eigen/Dense>

#include "em/sources/incident_wave.hpp"

namespace curlew::em {
namespace {

using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
constexpr int stencil = IncidentWave<double>::stencil;

Eigen::Vector<Complex, field_components> column_of(const EH<Complex>& q) {
  return {q.E.x, q.E.y, q.E.z, q.H.x, q.H.y, q.H.z};
}

/// Points that span the delays along the layers and the depths within each, with their layers.
std::vector<std::pair<Point, int>> points_within(const Bounds& bounds, const dg::LayerStack& stack,
                                                 const Point& direction) {
  const Point& normal = stack.normal();
  std::vector<double> levels{dot(bounds.min, normal), dot(bounds.max, normal)};
  std::ranges::copy_if(stack.interfaces(), std::back_inserter(levels),
                       [low = levels[0], high = levels[1]](double at) { return at > low && at < high; });
  std::ranges::sort(levels);
  Point first = bounds.min, last = bounds.max;
  for (int axis = 0; axis < 3; ++axis) {
    if (direction[axis] < 0) std::swap(first[axis], last[axis]);
  }
  // The shares crowd towards the ends, and the golden ratio spreads them over the two directions.
  constexpr int per_layer = 100;
  const auto crowded = [](double share) { return (1 - std::cos(std::numbers::pi * share)) / 2; };
  std::vector<std::pair<Point, int>> points;
  for (std::size_t level = 0; level + 1 < levels.size(); ++level) {
    const int layer = stack.layer_at((levels[level] + levels[level + 1]) / 2 * normal);
    for (int i = 0; i < per_layer; ++i) {
      const Point at = first + crowded(std::fmod(i * std::numbers::phi, 1)) * (last - first);
      points.emplace_back(at + (std::lerp(levels[level], levels[level + 1], crowded(i / (per_layer - 1.0))) -
                                dot(at, normal)) *
                                   normal,
                          layer);
    }
  }
  return points;
}

}  // namespace

LayeredSignals::LayeredSignals(const dg::LayerStack& stack, const PlaneWaveDrive& drive, double delay,
                               const Bounds& bounds)
    : waveform_(drive.waveform), delay_(delay) {
  if (const auto* const sine = waveform_.as<signal::RampedSine>()) {
    // The turn-on is the same everywhere, and what that sends astray leaves with the other transients.
    const Complex phase = std::polar(1.0, -two_pi * sine->frequency * delay);
    harmonics_.push_back(
        {sine->frequency, {stack, sine->frequency, drive.wave.direction, phase * drive.wave.phasor()}});
    basis_ = {1, Complex(0, 1)};
    return;
  }
  if (waveform_.as<signal::Pulse>() == nullptr) {
    throw InputError(waveform_.origin(),
                     R"(a wave onto layers needs a "band" or a "frequency", and takes no formula.)");
  }
  constexpr int most_doublings = 5;
  double period = 2 * (waveform_.as<signal::Pulse>()->duration() + std::abs(delay) +
                       2 * norm(bounds.max - bounds.min) / si::c0),
         left = 1;
  for (int doubling = 0; doubling <= most_doublings && left > 1e-4; ++doubling, period *= 2) {
    take_harmonics(stack, drive.wave, period);
    left = compress(stack, bounds, period);
  }
  if (!(left < 3e-3)) {
    throw InputError(
        waveform_.origin(),
        R"(the layers alone ring for far longer than this pulse. Give the wave a narrower "band", or one "frequency".)");
  }
}

void LayeredSignals::take_harmonics(const dg::LayerStack& stack, const PlaneWave& wave, double period) {
  const auto& pulse = *waveform_.as<signal::Pulse>();
  const double step = 1 / (4 * pulse.highest_frequency());
  harmonics_.clear();
  // Half-integer harmonics avoid 0 Hz.
  for (int number = 0; number < period * pulse.highest_frequency(); ++number) {
    const double hertz = (number + 0.5) / period;
    if (pulse.spectrum(hertz) < 1e-7) continue;
    Complex sum = 0;
    for (int i = 0; i * step < pulse.duration(); ++i) {
      sum += pulse(i * step) * std::polar(1.0, -two_pi * hertz * (i * step + delay_));
    }
    harmonics_.push_back({hertz, {stack, hertz, wave.direction, 2 * step / period * sum * wave.phasor()}});
  }
}

double LayeredSignals::compress(const dg::LayerStack& stack, const Bounds& bounds, double period) {
  const auto harmonics = std::ssize(harmonics_);
  const std::vector<std::pair<Point, int>> points =
      points_within(bounds, stack, harmonics_.front().wave.direction());
  Eigen::MatrixXd spectra(2 * harmonics, field_components * points.size());
  for (Eigen::Index i = 0; i < harmonics * std::ssize(points); ++i) {
    const auto& [at, layer] = points[i / harmonics];
    const auto own = column_of(harmonics_[i % harmonics].wave.at(at, layer));
    spectra.block<2, field_components>(2 * (i % harmonics), field_components * (i / harmonics))
        << own.real().transpose(),
        own.imag().transpose();
  }

  // Gram and Schmidt's process, with the largest remainder first.
  constexpr double negligible = 1e-5;
  const double largest = spectra.colwise().norm().maxCoeff();
  RowMajor basis(2 * harmonics, 0);
  std::vector<double> sizes;
  for (Eigen::Index next = 0; spectra.colwise().norm().maxCoeff(&next) > negligible * largest;) {
    sizes.push_back(spectra.col(next).norm());
    const Eigen::VectorXd axis = spectra.col(next).normalized();
    spectra -= axis * (axis.transpose() * spectra).eval();
    basis.conservativeResize(Eigen::NoChange, basis.cols() + 1);
    basis.rightCols<1>() = axis;
  }
  count_ = static_cast<int>(basis.cols());
  basis_.resize(harmonics * count_);
  for (Eigen::Index i = 0; i < std::ssize(basis_); ++i) {
    basis_[i] = {basis(2 * (i / count_), i % count_), basis(2 * (i / count_) + 1, i % count_)};
  }

  constexpr double samples_per_period = 24;
  spacing_ = 1 / (samples_per_period * harmonics_.back().hertz);
  start_ = -stencil * spacing_;
  const auto samples = static_cast<Eigen::Index>(0.8 * period / spacing_);
  table_.resize(samples * count_);
  Eigen::Map<RowMajor> table(table_.data(), samples, count_);
  Eigen::RowVectorXd turns(2 * harmonics);
  for (Eigen::Index sample = 0; sample < samples; ++sample) {
    for (Eigen::Index i = 0; i < harmonics; ++i) {
      const double angle = two_pi * harmonics_[i].hertz * (start_ + static_cast<double>(sample) * spacing_);
      turns.segment<2>(2 * i) << std::cos(angle), -std::sin(angle);
    }
    table.row(sample) = turns * basis;
  }
  const Eigen::VectorXd levels =
      (table * Eigen::VectorXd::Map(sizes.data(), count_).asDiagonal()).rowwise().norm();
  return levels.tail(samples / 8).maxCoeff() / levels.maxCoeff();
}

std::vector<EH<double>> LayeredSignals::patterns_at(const Point& point, int layer) const {
  std::vector<EH<double>> patterns(count_);
  for (auto share = basis_.begin(); const Harmonic& harmonic : harmonics_) {
    const EH<Complex> q = harmonic.wave.at(point, layer);
    const auto part_of = [](const Vec3<Complex>& v, bool is_real) {
      return is_real ? Point{v.x.real(), v.y.real(), v.z.real()} : Point{v.x.imag(), v.y.imag(), v.z.imag()};
    };
    const EH<double> real{part_of(q.E, true), part_of(q.H, true)},
        imaginary{part_of(q.E, false), part_of(q.H, false)};
    for (EH<double>& pattern : patterns) {
      pattern = pattern + share->real() * real + share->imag() * imaginary;
      ++share;
    }
  }
  return patterns;
}

void LayeredSignals::add(double seconds, double weight, std::span<double> signals) const {
  if (table_.empty()) {
    signals[0] += weight * waveform_(seconds);
    signals[1] -= weight * waveform_(seconds, std::numbers::pi / 2);
    return;
  }
  const double place = (seconds - start_) / spacing_;
  const std::int64_t first = static_cast<std::int64_t>(place) - (stencil / 2 - 1);
  if (first < 0 || (first + stencil) * count_ > std::ssize(table_)) return;
  for (int i = 0; i < stencil; ++i) {
    double share = weight;
    for (int j = 0; j < stencil; ++j) {
      share *= j == i ? 1 : (place - static_cast<double>(first + j)) / (i - j);
    }
    for (int signal = 0; signal < count_; ++signal) {
      signals[signal] += share * table_[(first + i) * count_ + signal];
    }
  }
}

}  // namespace curlew::em
