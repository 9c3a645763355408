#include "monitors/radar/wave_interpolation.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"

namespace curlew::monitors {
namespace {

using Waves = std::vector<RadarWave>;

/// The RMS error of the incident field. 0.1 dB at 20 dB below the peak is 1e-3 of the peak's amplitude.
constexpr double tolerance = 2e-4;
/// What the mesh scatters around the body, relative to the body, at most.
constexpr double mesh_echo = 0.02;
/// So many aspects are worked on at once, which bounds the memory.
constexpr int aspects_per_block = 4096;

/// The mean of  exp(j q·x)  over a hull. The weight crowds towards its outline, as at Chebyshev points, so
/// that a small mean error is small there too.
double mean_over(const TargetExtent::Hull& hull, const Vec3<double>& q) {
  const Vec3<double> phases{q.x * hull.half_sides.x, q.y * hull.half_sides.y, q.z * hull.half_sides.z};
  if (!hull.is_ellipsoid) return ::j0(phases.x) * ::j0(phases.y) * ::j0(phases.z);
  const double phase = norm(phases);
  return phase == 0 ? 1 : std::sin(phase) / phase;
}

/// Some waves of unit norm, and the Cholesky factor of their Gram matrix.
class WaveBasis {
 public:
  WaveBasis(const TargetExtent& target, double wave_number) : target_(target), wave_number_(wave_number) {}

  int size() const { return static_cast<int>(waves_.size()); }

  /// Keeps adding the candidate that it represents worst, until all are within `error` or it has over `most`.
  /// Returns the indices of those that it has added.
  std::vector<int> extend(const Waves& candidates, double error, int most) {
    Eigen::MatrixXd known = coordinates_of(candidates).transpose();
    Eigen::VectorXd missing = 1 - known.rowwise().squaredNorm().array();
    std::vector<int> added;
    while (size() <= most && missing.maxCoeff() > error * error) {
      // Symmetry makes ties, which round-off must not decide, since a resumed run has to choose alike.
      const double near_the_worst = 0.99 * missing.maxCoeff();
      const auto pivot =
          std::find_if(missing.begin(), missing.end(), [&](double own) { return own > near_the_worst; }) -
          missing.begin();
      const int count = size();
      if (count == known.cols()) known.conservativeResize(Eigen::NoChange, count + count / 2 + 1);
      const Eigen::VectorXd of_pivot = known.row(pivot).head(count);
      known.col(count) = (products(candidates, {candidates[pivot]}) - known.leftCols(count) * of_pivot) /
                         std::sqrt(missing[pivot]);
      missing -= known.col(count).cwiseAbs2();
      waves_.push_back(candidates[pivot]);
      added.push_back(static_cast<int>(pivot));
    }

    const Eigen::Index before = factor_.rows();
    factor_.conservativeResizeLike(Eigen::MatrixXd::Zero(size(), size()));
    for (Eigen::Index row = before; row < size(); ++row) {
      factor_.row(row).head(row + 1) = known.row(added[row - before]).head(row + 1);
    }
    return added;
  }

  /// A column for each wave: its projection, in an orthonormal basis.
  Eigen::MatrixXd coordinates_of(const Waves& waves) const {
    Eigen::MatrixXd all = products(waves_, waves);
    if (size() > 0) factor_.triangularView<Eigen::Lower>().solveInPlace(all);
    return all;
  }
  /// The weights of the basis's own waves that have those coordinates.
  Eigen::MatrixXd weights_of(const Eigen::MatrixXd& coordinates) const {
    return factor_.transpose().triangularView<Eigen::Upper>().solve(coordinates);
  }

 private:
  /// The energy inner product of two waves on the target. It is real, since each hull is even about the
  /// centre.
  double product(const RadarWave& a, const RadarWave& b) const {
    const Vec3<double> q = wave_number_ * (a.outward - b.outward);
    const double alike = dot(a.polarization, b.polarization) +
                         dot(cross(a.outward, a.polarization), cross(b.outward, b.polarization));
    constexpr double share = mesh_echo * mesh_echo;
    return alike / 2 * ((1 - share) * mean_over(target_.body, q) + share * mean_over(target_.surface, q));
  }

  Eigen::MatrixXd products(const Waves& rows, const Waves& columns) const {
    return Eigen::MatrixXd::NullaryExpr(
        std::ssize(rows), std::ssize(columns),
        [&](Eigen::Index row, Eigen::Index column) { return product(rows[row], columns[column]); });
  }

  TargetExtent target_;
  double wave_number_;
  Waves waves_;
  Eigen::MatrixXd factor_;
};

/// The numbers of both waves of every `stride`th aspect from `first` to `end`.
std::vector<int> wave_numbers(int first, int end, int stride) {
  std::vector<int> numbers;
  for (int aspect = first; aspect < end; aspect += stride) {
    numbers.insert(numbers.end(), {2 * aspect, 2 * aspect + 1});
  }
  return numbers;
}

Waves waves_of(const std::vector<int>& numbers, const Aspects& aspects) {
  Waves waves(numbers.size());
  std::ranges::transform(numbers, waves.begin(), [&](int number) { return aspects.wave(number); });
  return waves;
}

}  // namespace

std::vector<int> choose_waves(const Aspects& aspects, const TargetExtent& target, double wave_number,
                              int most) {
  WaveBasis basis(target, wave_number);
  std::vector<int> chosen;
  // Each block is spread over all aspects, so that the later ones add little.
  const int blocks = groups_of(aspects_per_block, aspects.size());
  for (int block = 0; block < blocks && basis.size() <= most; ++block) {
    const std::vector<int> numbers = wave_numbers(block, aspects.size(), blocks);
    for (const int index : basis.extend(waves_of(numbers, aspects), tolerance, most)) {
      chosen.push_back(numbers[index]);
    }
  }
  return chosen;
}

EchoSweep interpolate_echoes(const Aspects& aspects, const TargetExtent& target, double wave_number,
                             const std::vector<int>& solved, std::span<const Complex> bistatic) {
  // At a lower frequency fewer of the waves are independent, and the others would only amplify their errors.
  const Waves waves = waves_of(solved, aspects);
  WaveBasis basis(target, wave_number);
  const std::vector<int> used = basis.extend(waves, tolerance / 10, static_cast<int>(waves.size()));

  Eigen::MatrixXd real(basis.size(), basis.size()), imaginary(basis.size(), basis.size());
  for (int sent = 0; sent < basis.size(); ++sent) {
    for (int received = 0; received < basis.size(); ++received) {
      const double path = dot(waves[used[sent]].outward + waves[used[received]].outward, target.centre);
      const Complex entry =
          bistatic[used[sent] * solved.size() + used[received]] * std::polar(1.0, -wave_number * path);
      real(received, sent) = entry.real();
      imaginary(received, sent) = entry.imag();
    }
  }

  EchoSweep sweep{{}, 0};
  for (int first = 0; first < aspects.size(); first += aspects_per_block) {
    const Eigen::MatrixXd coordinates = basis.coordinates_of(
        waves_of(wave_numbers(first, std::min(first + aspects_per_block, aspects.size()), 1), aspects));
    sweep.error =
        std::max(sweep.error, std::sqrt(std::max(0.0, 1 - coordinates.colwise().squaredNorm().minCoeff())));
    const Eigen::MatrixXd weights = basis.weights_of(coordinates);
    const Eigen::MatrixXd in_phase = real * weights, in_quadrature = imaginary * weights;
    const auto echo = [&](Eigen::Index received, Eigen::Index sent) {
      return Complex(weights.col(received).dot(in_phase.col(sent)),
                     weights.col(received).dot(in_quadrature.col(sent)));
    };
    for (Eigen::Index v = 0; v < weights.cols(); v += 2) {
      sweep.echoes.push_back({echo(v, v), echo(v + 1, v + 1), echo(v + 1, v)});
    }
  }
  return sweep;
}

}  // namespace curlew::monitors
