#include "results/error_bar.hpp"

#include <algorithm>
#include <cmath>

namespace curlew::results {
namespace {

using Rows = ResultCurve::Rows;

/// Lagrange interpolation through the six nearest rows, which is of higher order than the time steps.
double value_at(double time, const std::vector<double>& times, const std::vector<double>& values) {
  const std::ptrdiff_t count = std::min<std::ptrdiff_t>(6, std::ssize(times));
  const std::ptrdiff_t next = std::lower_bound(times.begin(), times.end(), time) - times.begin();
  const std::ptrdiff_t first = std::clamp<std::ptrdiff_t>(next - count / 2, 0, std::ssize(times) - count);
  double sum = 0;
  for (std::ptrdiff_t i = first; i < first + count; ++i) {
    double weight = 1;
    for (std::ptrdiff_t k = first; k < first + count; ++k) {
      if (k != i) weight *= (time - times[k]) / (times[i] - times[k]);
    }
    sum += weight * values[i];
  }
  return sum;
}

ResultCurve curve_of(const Dataset& result, const std::string& quantity, std::vector<std::string> columns) {
  if (result.rows != Rows::fixed) columns.push_back(result.axes.at(0).columns.at(0));
  ResultCurve curve{result.name, quantity, result.table()->read(columns), result.rows};
  if (result.rows != Rows::fixed) {
    curve.places = std::move(curve.components.back());
    curve.components.pop_back();
  }
  return curve;
}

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

double ResultCurve::peak() const {
  double largest = NAN;
  for (std::size_t row = 0; row < size(); ++row) {
    double magnitude = 0;
    for (const std::vector<double>& component : components) magnitude = std::hypot(magnitude, component[row]);
    largest = std::fmax(largest, magnitude);
  }
  return largest;
}

double ResultCurve::distance_to(const ResultCurve& other) const {
  if (rows == Rows::times ? places.empty() : size() != other.size()) return NAN;
  ResultCurve difference = other;
  for (std::size_t axis = 0; axis < components.size(); ++axis) {
    for (std::size_t row = 0; row < other.size(); ++row) {
      // Runs that stop on convergence end at different times.
      difference.components[axis][row] -= rows != Rows::times ? components[axis][row]
                                          : other.places[row] > places.back()
                                              ? NAN
                                              : value_at(other.places[row], places, components[axis]);
    }
  }
  return difference.peak();
}

ResultCurve ResultCurve::mode_at(double hertz) const {
  const auto nearest =
      std::ranges::min_element(places, {}, [&](double place) { return std::abs(place - hertz); });
  ResultCurve mode{result, quantity, ResultTable::Columns(1), rows};
  if (constexpr double near = 0.05; nearest != places.end() && std::abs(*nearest / hertz - 1) < near) {
    mode.components[0] = {components[0][nearest - places.begin()]};
    mode.places = {*nearest};
  }
  return mode;
}

std::vector<ResultCurve> curves_of(const std::vector<Dataset>& results) {
  std::vector<ResultCurve> curves;
  for (const Dataset& result : results) {
    std::vector<Variable> variables = result.variables;
    // A mode's frequency is a result too.
    if (result.rows == Rows::modes) variables.insert(variables.begin(), result.axes.at(0));
    std::erase_if(variables, [](const Variable& variable) { return !variable.is_compared; });
    for (const Variable& variable : variables) {
      if (!variable.whole.empty()) {
        curves.push_back(curve_of(result, variable.whole, variable.columns));
        continue;
      }
      for (const std::string& column : variable.columns) curves.push_back(curve_of(result, column, {column}));
    }
  }
  return curves;
}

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
      std::ranges::transform(runs, curves.begin(), [&](const auto& run) { return choose(run[index]); });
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
