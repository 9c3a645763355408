#include "monitors/spectral/slow_tail.hpp"

#include <numbers>

#include "core/constants.hpp"

namespace curlew::monitors {
namespace {

using std::numbers::pi;
constexpr int points_in_a_window = 256;
constexpr double skin_effect = 1.5;

/// A smooth window, which keeps any remaining ringing out of the mean.
double weight_at(double angle) { return std::pow(std::sin(angle), 4); }

/// Integrates function(time, angle) by the midpoint rule.
auto integral_over(double start, double end, const auto& function) {
  decltype(function(start, 0.0)) sum{};
  for (int i = 0; i < points_in_a_window; ++i) {
    const double share = (i + 0.5) / points_in_a_window;
    sum += function(std::lerp(start, end, share), pi * share);
  }
  return (end - start) / points_in_a_window * sum;
}

/// The integral of t^(-power) exp(-jωt) from `start` on. Along t = start - j y / ω it does not oscillate.
std::complex<double> spectrum_from(double start, double power, double omega) {
  constexpr double spacing = 0.3, last = 40;  // of ln y, and of y
  const double first = 1e-8 * std::min(1.0, omega * start);
  std::complex<double> sum;
  for (int i = 0; i < std::log(last / first) / spacing; ++i) {
    const double y = first * std::exp(i * spacing);
    sum += std::pow(std::complex(start, -y / omega), -power) * y * std::exp(-y);
  }
  return std::polar(spacing / omega, -omega * start - pi / 2) * sum;
}

}  // namespace

SlowTail::SlowTail(const dg::Solver& solver, const std::vector<em::Port>& ports, const signal::Pulse& pulse)
    : middle_(pulse.duration() / 2), means_(solver.space().ranks.make_together([&] {
        return std::make_unique<em::PortSpectra>(solver, ports, dg::Frequencies{{0}});
      })) {
  for (const em::NumberedLine& each : em::numbered_lines(ports)) {
    ohms_.push_back(std::abs(each.line->impedance(pulse.band.high)));
  }
}

void SlowTail::clear() {
  means_->clear();
  windows_.clear();
}

void SlowTail::add(double time, double angle) { means_->add({time, 0, weight_at(angle)}); }

double SlowTail::moment(const Window& window, const Decay& decay) {
  return integral_over(window.start, window.end,
                       [&](double time, double angle) { return weight_at(angle) * decay(time); });
}

std::optional<SlowTail::Decay> SlowTail::decay_between(const Window& earlier, const Window& later) const {
  double along = 0, earlier_square = 0, later_square = 0;
  for (std::size_t i = 0; i < later.sums.size(); ++i) {
    const double in_volts = i % 2 == 0 ? 1 : ohms_[i / 2];
    const double a = in_volts * earlier.sums[i], b = in_volts * later.sums[i];
    along += a * b;
    earlier_square += a * a;
    later_square += b * b;
  }
  constexpr double parallel = 0.99;
  if (!(along > parallel * std::sqrt(earlier_square * later_square))) return std::nullopt;

  const auto is_too_slow = [&](const Decay& decay) {
    return along / earlier_square < moment(later, decay) / moment(earlier, decay);
  };
  const auto between = [&](Decay slow, Decay fast) {
    for (int halving = 0; halving < 40; ++halving) {
      const Decay middle{(slow.power + fast.power) / 2, (slow.rate + fast.rate) / 2};
      (is_too_slow(middle) ? slow : fast) = middle;
    }
    return slow;
  };
  // A tail faster than these powers of t needs no correction, and a slower one is taken as an exponential.
  constexpr double least = 1.3, most = 2.6, near = 0.1;
  if (is_too_slow({most})) return std::nullopt;
  if (!is_too_slow({least})) return between({}, {.rate = least / earlier.start});
  const Decay decay = between({least}, {most});
  return std::abs(decay.power - skin_effect) < near ? Decay{skin_effect} : decay;
}

void SlowTail::end_block(double start, double end, double sampling_interval) {
  constexpr double fewest_samples = 8;
  if (start < 2 * middle_ || end - start < fewest_samples * sampling_interval) return windows_.clear();
  Window window{start - middle_, end - middle_};
  const std::vector<em::PortPhasors> means = means_->phasors().front();
  for (const em::PortPhasors& port : means) {
    window.sums.insert(window.sums.end(), {port.voltage.real(), port.current.real()});
  }
  if (!windows_.empty()) window.decay = decay_between(windows_.back(), window);
  if (windows_.size() == 3) windows_.erase(windows_.begin());
  windows_.push_back(std::move(window));
}

void SlowTail::serialize(const checkpoint::State& state) {
  state.common("windows", windows_);
  means_->serialize(state / "sums");
}

std::complex<double> SlowTail::missing_of(const Decay& decay, double hertz) const {
  const Window& last = windows_.back();
  const double omega = two_pi * hertz;
  const std::complex<double> faded = integral_over(last.start, last.end, [&](double time, double angle) {
    return std::polar(std::pow(std::sin(angle / 2), 2) * decay(time), -omega * time);
  });
  const std::complex<double> rate(decay.rate, omega);
  const std::complex<double> later =
      decay.power > 0 ? spectrum_from(last.end, decay.power, omega) : std::exp(-rate * last.end) / rate;
  return (faded + later) * std::polar(1.0, -omega * middle_);
}

void SlowTail::complete(std::vector<em::PortPhasors>& ports, double hertz) const {
  if (!is_found()) return;
  const Window &first = windows_.front(), &last = windows_.back();
  // If the taper spans many periods, a smooth tail contributes nothing.
  constexpr double most_radians = 40;
  if (two_pi * hertz * (last.end - last.start) > most_radians) return;

  const Decay decay = *last.decay;
  const std::complex<double> missing = missing_of(decay, hertz);
  std::complex<double> of_first = 0, of_last = missing / moment(last, decay);
  // The skin effect's tail is delayed by the round trip to the metal. A term in t^(-5/2) accounts for that.
  if (windows_.size() == 3 && decay.power == skin_effect &&
      windows_[1].decay.value_or(Decay{}).power == skin_effect) {
    const Decay next{skin_effect + 1};
    const std::complex<double> missing_next = missing_of(next, hertz);
    const double determinant =
        moment(first, decay) * moment(last, next) - moment(first, next) * moment(last, decay);
    of_first = (missing * moment(last, next) - missing_next * moment(last, decay)) / determinant;
    of_last = (missing_next * moment(first, decay) - missing * moment(first, next)) / determinant;
  }
  for (std::size_t i = 0; i < last.sums.size(); ++i) {
    (i % 2 == 0 ? ports[i / 2].voltage : ports[i / 2].current) +=
        of_first * first.sums[i] + of_last * last.sums[i];
  }
}

}  // namespace curlew::monitors
