#include "particles/maps/axis_expansion.hpp"

#include <Eigen/QR>

namespace curlew::particles {
namespace {

/// The peak of the field over its steepest slope, and at most the map's length.
double length_of_changes(const MapGrid& axis) {
  const std::vector<double>& z = axis.axes[2];
  double peak = 0, slope = 0;
  for (std::size_t i = 0; i < z.size(); ++i) {
    peak = std::max(peak, std::abs(axis.values[i].z));
    if (i >= 2) {
      slope = std::max(slope, std::abs(axis.values[i].z - axis.values[i - 2].z) / (z[i] - z[i - 2]));
    }
  }
  return std::fmin(peak / slope, z.back() - z.front());
}

/// The value and four derivatives at a node. Differences would amplify the rounding of a table, so they come
/// from a polynomial that is fitted to all nodes within `reach`.
std::array<double, 5> derivatives_at(const MapGrid& axis, std::ptrdiff_t node, double reach) {
  constexpr std::ptrdiff_t degree = 7, least_on_each_side = 5;
  const std::vector<double>& z = axis.axes[2];
  std::ptrdiff_t first =
      std::min(std::ranges::lower_bound(z, z[node] - reach) - z.begin(), node - least_on_each_side);
  std::ptrdiff_t end =
      std::max(std::ranges::upper_bound(z, z[node] + reach) - z.begin(), node + least_on_each_side + 1);
  const std::ptrdiff_t count = std::min(end - first, std::ssize(z));
  first = std::clamp<std::ptrdiff_t>(first, 0, std::ssize(z) - count);
  end = first + count;

  const double unit = (z[end - 1] - z[first]) / 2;
  Eigen::MatrixXd powers = Eigen::MatrixXd::Ones(count, std::min(degree + 1, count));
  Eigen::VectorXd values(count);
  for (std::ptrdiff_t i = 0; i < count; ++i) {
    values[i] = axis.values[first + i].z;
    for (Eigen::Index j = 1; j < powers.cols(); ++j) {
      powers(i, j) = powers(i, j - 1) * (z[first + i] - z[node]) / unit;
    }
  }
  const Eigen::VectorXd coefficients = powers.householderQr().solve(values);
  std::array<double, 5> derivatives{axis.values[node].z};
  double factor = 1;
  for (int i = 1; i < std::min(std::ssize(derivatives), coefficients.size()); ++i) {
    factor *= i / unit;
    derivatives[i] = factor * coefficients[i];
  }
  return derivatives;
}

}  // namespace

AxisExpansion::AxisExpansion(const MapGrid& axis, double wave_number, std::optional<double> wanted_radius) {
  const double length = length_of_changes(axis), square = wave_number * wave_number;
  radius = wanted_radius.value_or(std::min(0.6 * length, 1.5 / wave_number));
  // Cubic interpolation needs two more nodes. The gap is wide, so that no particle passes beside the map
  // unnoticed.
  constexpr int cells = 12, filled = cells + 3;
  own.axes = {{{}, {0}, axis.axes[2]}};
  for (int i = 0; i <= filled; ++i) own.axes[0].push_back(radius * i / cells);
  own.axes[0].push_back(10 * radius);
  const std::size_t along = axis.axes[2].size();
  own.values.assign(own.axes[0].size() * along, {NAN, NAN, NAN});
  circling = own;

  for (std::size_t node = 0; node < along; ++node) {
    const std::array<double, 5> f = derivatives_at(axis, static_cast<std::ptrdiff_t>(node), 0.3 * length);
    const std::array g{f[2] + square * f[0], f[3] + square * f[1], f[4] + square * f[2]};
    for (std::size_t i = 0; i < filled; ++i) {
      const double half = own.axes[0][i] / 2, s = half * half;
      own.values[i * along + node] = {-half * (f[1] - s / 2 * g[1]), 0,
                                      f[0] - s * g[0] + s * s / 4 * (g[2] + square * g[0])};
      circling.values[i * along + node] = {0, wave_number * half * (f[0] - s / 2 * g[0]), 0};
    }
  }
}

}  // namespace curlew::particles
