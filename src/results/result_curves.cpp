#include "results/result_curves.hpp"

#include <fmt/format.h>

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
  const auto nearest = std::min_element(places.begin(), places.end(), [&](double a, double b) {
    return std::abs(a - hertz) < std::abs(b - hertz);
  });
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

}  // namespace curlew::results
