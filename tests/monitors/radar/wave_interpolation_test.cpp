// The interpolation of echoes, against clouds of small dipoles whose echo is known from every side.
#include "monitors/radar/wave_interpolation.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

#include "support/worst.hpp"

namespace curlew::test {
namespace {

using monitors::Aspects;
using monitors::RadarWave;
using monitors::TargetExtent;

constexpr double degree = two_pi / 360;

std::vector<double> degrees(double from, double to, int count) {
  std::vector<double> angles(count);
  for (int i = 0; i < count; ++i) angles[i] = degree * std::lerp(from, to, i / std::max(count - 1.0, 1.0));
  return angles;
}

/// Each dipole drives each, which stands for multiple scattering. The first lies on a corner of the box.
class Cloud {
 public:
  explicit Cloud(unsigned seed) {
    std::mt19937 engine(seed);
    const auto random = [&] { return std::uniform_real_distribution(-1.0, 1.0)(engine); };
    const Point half{1, 0.6 + 0.3 * random(), 0.3 + 0.3 * random()};
    extent = {{3 * random(), random(), random()}, {half, false}, {half + Point{0.3, 0.3, 0.3}, false}};
    for (int i = 0; i < count; ++i) {
      places_[i] =
          extent.centre + (i == 0 ? half : Point{half.x * random(), half.y * random(), half.z * random()});
      axes_[i] = {random(), random(), random()};
      for (Complex& coupling : couplings_[i]) coupling = {random(), random()};
    }
  }

  Complex echo(const RadarWave& received, const RadarWave& sent, double k) const {
    const auto pickup = [&](const RadarWave& wave, int i) {
      return dot(wave.polarization, axes_[i]) * std::polar(1.0, k * dot(wave.outward, places_[i]));
    };
    Complex sum = 0;
    for (int i = 0; i < count; ++i) {
      for (int j = 0; j < count; ++j) sum += pickup(received, i) * couplings_[i][j] * pickup(sent, j);
    }
    return sum;
  }

  /// The largest error of an echo's size, as a share of the largest echo.
  double error(const Aspects& aspects, const std::vector<int>& solved, double k) const {
    std::vector<Complex> bistatic;
    for (const int sent : solved) {
      for (const int received : solved) {
        bistatic.push_back(echo(aspects.wave(received), aspects.wave(sent), k));
      }
    }
    const monitors::EchoSweep sweep = interpolate_echoes(aspects, extent, k, solved, bistatic);
    Worst error, peak;
    for (int i = 0; i < aspects.size(); ++i) {
      const RadarWave v = aspects.wave(2 * i), h = aspects.wave(2 * i + 1);
      const monitors::Echo& own = sweep.echoes.at(i);
      for (const auto& [found, exact] :
           {std::pair{own.vv, echo(v, v, k)}, {own.hh, echo(h, h, k)}, {own.hv, echo(h, v, k)}}) {
        error.note(std::abs(found) - std::abs(exact));
        peak.note(std::abs(exact));
      }
    }
    return error.value() / peak.value();
  }

  TargetExtent extent;

 private:
  static constexpr int count = 5;
  std::array<Point, count> places_, axes_;
  std::array<std::array<Complex, count>, count> couplings_;
};

TEST(WaveInterpolation, HoldsForAnySetOfAspectsAndEachLowerFrequency) {
  const std::vector<Aspects> sweeps{{{90 * degree}, degrees(0, 360, 721)},
                                    {{35 * degree}, degrees(-20, 75, 200)},
                                    {degrees(-180, 180, 361), {30 * degree}},
                                    {{0.1, 1.2}, {0.3, 0.31, 2, 5}},
                                    {degrees(0, 180, 61), degrees(0, 360, 73)}};
  Worst error;
  for (unsigned seed = 1; const Aspects& aspects : sweeps) {
    const Cloud cloud(seed++);
    const double k = aspects.size() > 1000 ? 2 : 12;
    const std::vector<int> solved = choose_waves(aspects, cloud.extent, k, 1000);
    EXPECT_EQ(solved.at(0), 0);
    for (const double share : {1.0, 0.6, 0.05}) error.note(cloud.error(aspects, solved, share * k));
  }
  EXPECT_LT(error.shown_as("error of the echoes"), 1e-3);
}

TEST(WaveInterpolation, SolvesAboutTwiceKaDirectionsInAPlane) {
  const TargetExtent ball{{}, {{1, 1, 1}, true}, {{1.1, 1.1, 1.1}, true}};
  const auto directions = [&](double ka, double last_degrees, int count) {
    return static_cast<double>(
               choose_waves({{90 * degree}, degrees(0, last_degrees, count)}, ball, ka, 1000).size()) /
           2;
  };
  for (const double ka : {5, 20, 60}) {
    fmt::print("ka = {}: {} directions, and {} for a half\n", ka, directions(ka, 360, 1441),
               directions(ka, 180, 721));
    EXPECT_GT(directions(ka, 360, 1441), 2 * ka);
    EXPECT_LT(directions(ka, 360, 1441), 2.2 * ka + 9 * std::cbrt(ka));
    EXPECT_LT(directions(ka, 180, 721), 0.7 * directions(ka, 360, 1441));
  }
  EXPECT_EQ(directions(20, 180, 7), 7);
  EXPECT_EQ(directions(20, 360, 2), 1);
}

}  // namespace
}  // namespace curlew::test
