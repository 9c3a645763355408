#include "results/error_bar.hpp"

#include <algorithm>
#include <cmath>

namespace curlew::results {
namespace {

ErrorBar error_bar(std::span<const int> orders, const std::vector<ResultCurve>& curves) {
  const ResultCurve& best = curves.back();
  const bool is_mode = best.rows == ResultCurve::Rows::modes;
  ErrorBar bar{best.result, best.quantity, is_mode ? std::optional(best.places[0]) : std::nullopt,
               best.peak()};
  for (std::size_t i = 1; i < curves.size(); ++i) bar.changes.push_back(curves[i].distance_to(curves[i - 1]));
  // A run that stops on convergence is off by half of this, but resolves a mode's frequency far better.
  const double noise = best.quantity == "frequency_Hz" ? 3e-5 : 1e-3;
  bar.error = remaining_error(orders, bar.changes, noise * bar.value);
  return bar;
}

}  // namespace

double remaining_error(std::span<const int> orders, std::span<const double> changes, double noise) {
  const double earlier = changes.last(2)[0], last = changes.back();
  if (std::isnan(earlier)) return last;

  // A smooth field converges so fast that the last change bounds the error. At a sharp edge, the error falls
  // only as a power of the order, and the changes yet to come add up to more.
  const auto left_at = [&](int index, double power) { return std::pow(orders.last(3)[index], -power); };
  constexpr double slowest = 0.5, stride = 0.05;
  constexpr int strides = 160;
  for (int i = 0; i <= strides; ++i) {
    const double power = slowest + stride * i;
    const double first_fall = left_at(0, power) - left_at(1, power),
                 second_fall = left_at(1, power) - left_at(2, power);
    if (first_fall * last < second_fall * earlier) continue;
    if (i > 0) return last * std::max(1.0, left_at(2, power) / second_fall);
    return last <= noise ? std::max(earlier, last) : NAN;
  }
  return last;
}

std::vector<ErrorBar> error_bars(std::span<const int> orders,
                                 const std::vector<std::vector<ResultCurve>>& runs) {
  std::vector<ErrorBar> bars;
  for (std::size_t index = 0; index < runs.back().size(); ++index) {
    const auto add = [&](const auto& choose) {
      std::vector<ResultCurve> curves(runs.size());
      std::transform(runs.begin(), runs.end(), curves.begin(),
                     [&](const auto& run) { return choose(run[index]); });
      if (!std::isnan(curves.back().peak())) bars.push_back(error_bar(orders, curves));
    };
    const ResultCurve& best = runs.back()[index];
    if (best.rows != ResultCurve::Rows::modes) {
      add([](const ResultCurve& curve) { return curve; });
      continue;
    }
    for (const double hertz : best.places) {
      add([&](const ResultCurve& curve) { return curve.mode_at(hertz); });
    }
  }
  return bars;
}

}  // namespace curlew::results
