#include "monitors/wake/wake_tables.hpp"

#include <fmt/format.h>

#include "signal/ring_down.hpp"

namespace curlew::monitors {
namespace {

/// The whole DFT of one signal, whose samples from `free` on ring down freely.
class CompletedDft {
 public:
  CompletedDft(std::vector<double> samples, std::int64_t free) : samples_(std::move(samples)) {
    // One signal has no state but its own past, so a stretch of that stands for the state at each tap.
    const std::int64_t count = std::max<std::int64_t>(std::ssize(samples_) - free, 0), taps = count / 3;
    std::vector<std::int64_t> ages;
    std::vector<std::span<const double>> states;
    for (const std::int64_t tap : signal::RingDown::pick_taps(taps)) {
      ages.push_back(taps - 1 - tap);
      states.emplace_back(std::span(samples_).subspan(free + tap, count - taps + 1));
    }
    constexpr double noise = 1e-3;
    if (taps > 2) ring_down_.emplace(ages, states, noise);
  }

  /// With exp(-j radians n).
  Complex at(double radians) const {
    if (ring_down_) return ring_down_->spectra(ring_down_->filter({0, radians}), samples_, 1, 1).front();
    Complex sum = 0;
    for (std::size_t n = 0; n < samples_.size(); ++n) {
      sum += samples_[n] * std::polar(1.0, -radians * static_cast<double>(n));
    }
    return sum;
  }

 private:
  std::vector<double> samples_;
  std::optional<signal::RingDown> ring_down_;
};

}  // namespace

WakePotentials::WakePotentials(const em::Bunch& bunch, double first, double length,
                               const std::function<WakeParts(double s)>& parts_at)
    : bunch_(bunch),
      step_(step_for(bunch.settings().profile)),
      first_(static_cast<std::int64_t>(std::floor(first / step_))) {
  WakeParts before{}, integral{};
  for (std::size_t row = 0; place_of(row) < length + step_ * (1 - 1e-6); ++row) {
    const WakeParts middle = parts_at(place_of(row) - step_ / 2), own = parts_at(place_of(row));
    for (int part = 0; part < 3; ++part) {
      integral[part] += step_ * (before[part] + 4 * middle[part] + own[part]) / 6;
      values_[part].push_back(part == 0 ? own[0] : integral[part]);
    }
    before = own;
  }
}

results::Dataset WakePotentials::potentials_dataset(const std::string& name, bool is_off_the_axis) {
  results::Dataset result{
      name,
      {{"distance behind the centre", "m", {"s_m"}}},
      {{"longitudinal wake potential", "V/C", {"Wz_V_per_C"}},
       {"transverse wake potential", "V/C", {"Wx_V_per_C", "Wy_V_per_C"}, "W_transverse_V_per_C"}}};
  // On the axis it is mostly round-off, which never settles.
  result.variables.back().is_compared = is_off_the_axis;
  return result;
}

results::Dataset WakePotentials::impedances_dataset(const std::string& name) {
  results::Dataset result{name + "_impedance", {results::frequency_axis}};
  for (const char axis : {'z', 'x', 'y'}) {
    // A lossless mode's pole would swamp any comparison.
    result.variables.push_back(
        {.label = fmt::format("impedance along {}", axis),
         .unit = "Ω",
         .columns = {fmt::format("Z{}_real_ohm", axis), fmt::format("Z{}_imag_ohm", axis)},
         .is_compared = false});
  }
  return result;
}

void WakePotentials::fill_potentials(results::ResultTable& table) const {
  for (std::size_t row = 0; row < values_[0].size(); ++row) {
    table.add_row(std::array{place_of(row), values_[0][row], values_[1][row], values_[2][row]});
  }
}

void WakePotentials::fill_impedances(int frequencies, results::ResultTable& table) const {
  // This samples the bunch's whole spectrum, and no more.
  constexpr int stride = 5;
  constexpr double beyond_the_top = 1.25;
  const em::BunchSettings& settings = bunch_.settings();
  const double step = stride * step_, start = place_of(0);
  // What is left of the bunch's field beyond this place decays, and so is one more pole.
  constexpr double negligible = 1e-3;
  double last = settings.profile.tail();
  while (last > 0 && std::abs(bunch_.field().density_at(last)) * settings.profile.rms() < negligible) {
    last -= step;
  }
  std::vector<CompletedDft> transforms;
  for (const std::vector<double>& all : values_) {
    std::vector<double> samples;
    for (std::size_t row = 0; row < all.size(); row += stride) samples.push_back(all[row]);
    transforms.emplace_back(std::move(samples), static_cast<std::int64_t>((last - start) / step) + 1);
  }
  // Longer waves depend on a tail that is no sum of poles, such as a resistive wall's.
  const double lowest = 1 / place_of(values_[0].size() - 1);
  for (int i = 1; i <= frequencies; ++i) {
    const double k = std::lerp(lowest, beyond_the_top * settings.profile.top(), 1.0 * i / frequencies);
    // Near a zero of the bunch's spectrum, the wake says nothing.
    if (constexpr double weakest = 0.04; std::abs(settings.profile.spectrum(k)) < weakest) continue;
    const Complex scale = std::polar(step / settings.speed(), -k * start) / settings.profile.spectrum(k);
    std::vector<double> row{settings.hertz_of(k)};
    for (int part = 0; part < 3; ++part) {
      const Complex ohms = (part == 0 ? 1 : Complex(0, 1)) * scale * transforms[part].at(k * step);
      row.insert(row.end(), {ohms.real(), ohms.imag()});
    }
    table.add_row(row);
  }
}

WakeParts WakePotentials::means() const {
  WakeParts sums{};
  for (std::size_t row = 0; row < values_[0].size(); ++row) {
    const double charge = step_ * bunch_.field().density_at(place_of(row));
    for (int part = 0; part < 3; ++part) sums[part] += charge * values_[part][row];
  }
  return sums;
}

}  // namespace curlew::monitors
