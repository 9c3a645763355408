// Power sinks with sketched sums and with direct ones, which get the same samples.
#pragma once

#include <gmock/gmock.h>

#include <numbers>

#include "monitors/spectral/power_sinks.hpp"
#include "support/rig.hpp"
#include "support/worst.hpp"

namespace curlew::test {

using Budget = PowerSinks::Budget;

inline constexpr Band leaky_box_band{1e8, 3e8};

/// A curved box with two lossy media, copper walls and an open side.
inline Problem leaky_box() {
  const auto region = [](const Point& at) { return at.z > 0.5 ? 2 : 1; };
  return problem_on(swirled(TestBox{.cells = {4, 4, 4}, .region = region}), R"(
    material = [{ regions = 1, conductivity = 1e-4 },
                { regions = 2, permittivity = 2, poles = [{ type = "lorentz", strength = 0.2, frequency = 4e8, damping = 5e7 }] }]
    boundary = [{ surfaces = ["xmin", "ymin", "zmin"], type = "impedance", conductivity = 5.8e7 },
                { surfaces = ["xmax", "zmax"], type = "absorbing" }]
    source = [{ type = "dipole", position = [0.3, 0.4, 0.35], direction = [1, 2, 3], band = [1e8, 3e8] }])");
}

class SinkTrial {
 public:
  SinkTrial(Rig& rig, const Band& band, int count)
      : sketched(rig.solver(), spread(band, count), PowerSinks::Escape::measured, State::format_version),
        direct(rig.solver(), spread(band, count), PowerSinks::Escape::measured, 1),
        rig_(rig) {}

  /// Steps the fields for so long, and samples them at about this rate.
  void run(double seconds, double hertz) {
    const int stride = static_cast<int>(1 / (hertz * rig_.time_step()));
    const double interval = stride * rig_.time_step();
    sample(static_cast<int>(seconds / interval), interval, [&](double /*time*/) { rig_.take_steps(stride); });
  }

  /// Samples these fields instead.
  void feed(int samples, double interval, const ExactFields& fields) {
    sample(samples, interval, [&](double time) {
      rig_.start_from([&](const Point& at, double /*start*/) { return fields(at, time); });
    });
  }

  /// Each of these powers must be right to a share of itself, and their sum to within the doubt.
  void expect_agreement(double tolerance, const std::vector<double Budget::*>& powers) {
    const std::vector<Budget> found = sketched.budgets(), exact = direct.budgets();
    ASSERT_EQ(found.size(), exact.size());
    Worst error, doubt, over_doubt;
    for (std::size_t i = 0; i < found.size(); ++i) {
      for (const auto power : powers) error.note(found[i].*power / exact[i].*power - 1);
      const double total = exact[i].heat() + exact[i].escaped;
      doubt.note(found[i].doubt / total);
      over_doubt.note((found[i].heat() + found[i].escaped - total) / (found[i].doubt + 1e-10 * total));
    }
    EXPECT_LT(error.shown_as("error"), tolerance);
    EXPECT_THAT(doubt.shown_as("doubt"), testing::AllOf(testing::Gt(0), testing::Lt(10 * tolerance)));
    EXPECT_LT(over_doubt.shown_as("error over doubt"), 1);
  }

  PowerSinks sketched, direct;

 private:
  static Frequencies spread(const Band& band, int count) {
    Frequencies all;
    for (int i = 0; i < count; ++i) all.hertz.push_back(std::lerp(band.low, band.high, i / (count - 1.0)));
    return all;
  }

  /// The estimates fade out over the last quarter.
  void sample(int samples, double interval, const std::function<void(double time)>& advance) {
    for (int i = 1; i <= samples; ++i) {
      advance(i * interval);
      const double fade = std::pow(std::cos(std::numbers::pi / 2 * std::max(4.0 * i / samples - 3, 0.0)), 2);
      for (PowerSinks* sinks : {&sketched, &direct}) {
        for (RunningSpectra* spectra : sinks->spectra()) spectra->add({i * interval, 1, fade});
      }
    }
  }

  Rig& rig_;
};

}  // namespace curlew::test
