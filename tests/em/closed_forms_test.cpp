// Media, walls and sources against closed forms.
#include <fmt/format.h>

#include <random>

#include "support/environment.hpp"
#include "support/rig.hpp"
#include "support/worst.hpp"

namespace curlew::test {
namespace {

using std::numbers::pi;

constexpr Scheme usual{4, Precision::float32, PipelineKind::fused};

/// A line along x for plane waves, with a sheet of current from -1.5 to -1.25 m and the medium from 0 on.
Problem plane_wave_line(const std::string& medium, const std::string& waveform, int length) {
  const TestBox line{.cells = {4 * (length + 2), 1, 1},
                     .bounds = {{-2, 0, 0}, {1.0 * length, 0.25, 0.25}},
                     .region = [](const Point& at) {
                       return at.x > 0 ? 3 : std::abs(at.x + 1.375) < 0.125 ? 2 : 1;
                     }};
  return problem_on(line, fmt::format(R"(
      material = [{{regions = [1, 2]}}, {{regions = 3{}}}]
      boundary = [{{surfaces = ["xmin", "xmax"], type = "absorbing"}}, {{surfaces = ["zmin", "zmax"], type = "pmc"}}]
      source = [{{type = "current", regions = 2, density = [0, "3 A/m^2", 0], {}}}])",
                                      medium, waveform));
}

/// What the sheet sends to x, for a waveform of exp(jωt).
Complex incident_wave(double hertz, double x) {
  const double k = two_pi * hertz / si::c0;
  return -3 * si::z0 * std::sin(k * 0.125) / k * std::polar(1.0, -k * (x + 1.375));
}

void expect_reflection(const std::string& medium, const std::function<Complex(double)>& permittivity,
                       Backend backend) {
  const Problem problem = plane_wave_line(", " + medium, R"(band = ["100 MHz", "400 MHz"])", 10);
  Rig rig(problem, usual, backend);
  const double x = -0.6;
  const std::vector<EH<double>> trace = rig.trace({x, 0.1, 0.15}, static_cast<int>(2e-7 / rig.time_step()));
  Worst worst;
  for (int megahertz = 100; megahertz <= 400; megahertz += 10) {
    const double f = 1e6 * megahertz;
    Complex field = 0;
    Complex drive = 0;
    for (int step = 0; step < std::ssize(trace); ++step) {
      const double time = (step + 1) * rig.time_step();
      field += trace[step].E.y * std::polar(1.0, -two_pi * f * time);
      drive += problem.sources[0].waveform(time) * std::polar(1.0, -two_pi * f * time);
    }
    const Complex reflection = (field / drive - incident_wave(f, x)) / incident_wave(f, -x);
    const Complex index = std::sqrt(permittivity(f));
    worst.note(std::abs(reflection * (1.0 + index) / (1.0 - index) - 1.0));
    const Material& material = problem.materials[1].material;
    EXPECT_LT(std::abs(material.permittivity.mean() + material.susceptibility(f) - permittivity(f)), 1e-12);
  }
  EXPECT_LT(worst.shown_as("largest relative error of the complex reflection"), 5e-3);
}

Complex drude(double f) { return -4e8 * 4e8 / Complex(f * f, -f * 2e8); }
Complex lorentz(double f) { return 1.5 * 2.5e8 * 2.5e8 / Complex(2.5e8 * 2.5e8 - f * f, f * 1.5e8); }
Complex debye(double f) { return 3.0 / Complex(1, two_pi * f * 1e-9); }
constexpr std::string_view drude_pole =
    R"({type = "drude", plasma_frequency = "400 MHz", damping = "200 MHz"})";
constexpr std::string_view lorentz_pole =
    R"({type = "lorentz", strength = 1.5, frequency = 2.5e8, damping = 1.5e8})";
constexpr std::string_view debye_pole = R"({type = "debye", strength = 3, relaxation_time = "1 ns"})";

using Terms = OnEachBackend;
CURLEW_ON_EACH_BACKEND(Terms);

TEST_P(Terms, ADrudeHalfSpaceReflects) {
  expect_reflection(
      fmt::format("poles = [{}]", drude_pole), [](double f) { return 1.0 + drude(f); }, GetParam());
}

TEST_P(Terms, ALorentzHalfSpaceReflects) {
  expect_reflection(
      fmt::format("poles = [{}]", lorentz_pole), [](double f) { return 1.0 + lorentz(f); }, GetParam());
}

TEST_P(Terms, ADebyeHalfSpaceReflects) {
  expect_reflection(
      fmt::format("permittivity = 2, poles = [{}]", debye_pole), [](double f) { return 2.0 + debye(f); },
      GetParam());
}

TEST_P(Terms, AConductingHalfSpaceWithAllPolesReflects) {
  expect_reflection(
      fmt::format("permittivity = 1.5, conductivity = '10 mS/m', poles = [{}, {}, {}]", lorentz_pole,
                  debye_pole, drude_pole),
      [](double f) {
        return Complex(1.5, -0.01 / (two_pi * f * si::eps0)) + lorentz(f) + debye(f) + drude(f);
      },
      GetParam());
}

TEST_P(Terms, ARampedSineAndAFormulaSendTheirWaves) {
  for (const char* waveform :
       {"frequency = '200 MHz', ramp = '8 ns'", "waveform = '(1 - exp(-(t/4e-9)^4)) * sin(4e8*pi*t)'"}) {
    Rig rig(plane_wave_line("", waveform, 1), usual, GetParam());
    rig.run_to(3e-8);
    const Complex exact = Complex(0, -1) * incident_wave(2e8, 0.4) * std::polar(1.0, two_pi * 2e8 * 3e-8);
    EXPECT_NEAR(rig.sample({0.4, 0.1, 0.1}).E.y, exact.real(), 2e-4 * std::abs(exact)) << waveform;
  }
}

TEST(Waveforms, LeaveNoChargeBehind) {
  const auto charge_by = [](const auto& waveform, double end) {
    constexpr int steps = 20'000;
    double sum = 0;
    for (int step = 0; step < steps; ++step) sum += waveform((step + 0.5) * end / steps);
    return sum * end / steps;
  };
  for (const Band band : {Band{0, 1}, Band{0.9, 1.1}, Band{0.2, 3}}) {
    EXPECT_NEAR(charge_by(Pulse{band}, 1.37 * Pulse{band}.duration()), 0, 1e-9);
  }
  EXPECT_NEAR(charge_by(RampedSine{1, 0.7}, 2.25), 0, 1e-7) << "at the sine's peak";
}

TEST_P(Terms, ADipoleExcitesAModeAsMuchAsItShould) {
  // The mode Ez = sin(πx) sin(πy), whose square has the integral 1/4, is left with this amplitude.
  const Pulse pulse{{1.9e8, 2.3e8}};
  const double frequency = si::c0 / std::sqrt(2);
  Complex spectrum = 0;
  for (int i = 0; i < 1000; ++i) {
    spectrum += pulse(i * pulse.duration() / 1000) *
                std::polar(pulse.duration() / 1000, two_pi * frequency * i * pulse.duration() / 1000);
  }
  const double amplitude = 2e-3 * std::sin(pi / 3) * std::sin(pi / 3) * std::abs(spectrum) * 4 / si::eps0;
  for (const double bend : {0.0, 0.03}) {
    Rig rig(problem_on(swirled(TestBox{.cells = {3, 3, 3}}, bend), R"([[source]]
        type = "dipole"
        position = [0.3333333333333333, 0.6666666666666666, 0.3333333333333333]
        direction = [0, 0, 5]
        amplitude = "2 A mm"
        band = [1.9e8, 2.3e8])"),
            usual, GetParam());
    rig.run_to(pulse.duration());
    EXPECT_NEAR(rig.energy() / (si::eps0 * amplitude * amplitude / 8), 1, 0.01) << bend;
  }
}

TEST_P(Terms, ABoxWithCopperWallsHasTheTextbookQ) {
  // TE101 and TE102 of a box of a × b × d, after Pozar.
  const double a = 1, b = 0.5, d = 1.25;
  const auto exact = [&](int l) {
    const double k = pi * std::hypot(1 / a, l / d);
    const double resistance = std::sqrt(k * si::z0 / (2 * 5.8e7));
    const double sum = l * l * a * a * a * (2 * b + d) + d * d * d * (2 * b + a);
    return Resonance{k * si::c0 / two_pi,
                     std::pow(k * a * d, 3) * b * si::z0 / (2 * pi * pi * resistance * sum)};
  };
  Rig rig(problem_on(TestBox{.cells = {2, 1, 3}, .bounds = {{0, 0, 0}, {a, b, d}}}, R"(
      boundary = [{surfaces = [1, 2, 3, 4, 5, 6], type = "impedance", conductivity = "58 MS/m"}]
      source = [{type = "dipole", position = [0.4, 0.2, 0.3], direction = [0, 1, 0], band = [1.7e8, 3e8]}])"),
          {6, Precision::float32, PipelineKind::fused}, GetParam());
  const std::vector<Resonance> modes = rig.resonances({1.7e8, 3e8}, 1e-7, {0.5, 0.25, 0.5});
  ASSERT_EQ(modes.size(), 2U);
  for (int l = 1; l <= 2; ++l) {
    fmt::print("Q of TE10{}: {:.0f} against {:.0f}\n", l, modes[l - 1].quality, exact(l).quality);
    EXPECT_NEAR(modes[l - 1].quality / exact(l).quality, 1, 0.01);
    EXPECT_NEAR(modes[l - 1].frequency / exact(l).frequency, 1 - 0.5 / exact(l).quality, 2e-6);
  }
}

TEST_P(Terms, ASphereOfSteelHasTheTextbookQ) {
  Rig rig(problem_on([] { return curved_ball(3, 3); }, R"(
      boundary = [{surfaces = "wall", type = "impedance", conductivity = 1e6, permeability = 100}]
      source = [{type = "dipole", position = [0, 0, 0.1], direction = [0, 0, 1], band = [0.5e8, 2e8]}])"),
          usual, GetParam());
  const double quality = rig.resonances({1e8, 1.6e8}, 6e-8, {}).at(0).quality;
  const double k = 2.743707269992;
  const double exact = k * si::z0 / (2 * std::sqrt(100 * k * si::z0 / 2e6)) * (1 - 2 / (k * k));
  fmt::print("Q: {:.1f} against {:.1f}\n", quality, exact);
  EXPECT_NEAR(quality / exact, 1, 0.01);
}

TEST_P(Terms, AWaveRunsRoundAPeriodicBox) {
  const ExactFields wave = [](const Point& at, double time) {
    const Point k{1, -1, 1};
    const Point e = std::cos(two_pi * (dot(k, at) - norm(k) * si::c0 * time)) * Point{1, 3, 2};
    return EH<double>{e, 1 / (norm(k) * si::z0) * cross(k, e)};
  };
  for (const double bend : {0.0, 0.02}) {
    Rig rig(problem_on(swirled(TestBox{.cells = {4, 3, 3}}, bend),
                       R"(boundary = [{surfaces = ["xmin", "xmax"], type = "periodic"},
        {surfaces = ["ymax", "ymin"], type = "periodic"}, {surfaces = [5, 6], type = "periodic"}])"),
            {7, Precision::float32, PipelineKind::fused}, GetParam());
    rig.start_from(wave);
    rig.run_to(4e-9);
    EXPECT_LT(rig.error_from(wave), 1e-3) << bend;
  }
}

TEST(Resonances, AreTrueOnesHoweverShortTheRecord) {
  std::vector<double> exact;
  for (int i = 0; i < 125; ++i) {
    const std::array<int, 3> n{i % 5, i / 5 % 5, i / 25};
    if (std::count(n.begin(), n.end(), 0) <= 1) {
      exact.push_back(si::c0 / 2 * std::hypot(n[0] / 1.0, n[1] / 0.5, n[2] / 0.8));
    }
  }
  const Problem problem = problem_on(TestBox{.cells = {3, 2, 2}, .bounds = {{0, 0, 0}, {1, 0.5, 0.8}}},
                                     "source = [{type = 'dipole', position = [0.31, 0.22, 0.27], direction = "
                                     "[1, 1, 1], band = [1e8, 5e8]}]");
  for (const double seconds : {1e-8, 2e-8, 3e-8, 5e-8, 1e-7}) {
    const std::vector<Resonance> modes =
        Rig(problem, usual, Backend::cpu).resonances({1e8, 5e8}, seconds, {0.5, 0.25, 0.4});
    for (const Resonance& mode : modes) {
      EXPECT_THAT(exact, testing::Contains(testing::DoubleNear(mode.frequency, 5e-4 * mode.frequency)))
          << seconds;
    }
    EXPECT_GE(modes.size(), seconds == 1e-7 ? 8U : 0U);
  }
}

TEST(Periodic, RefusesSurfacesThatAreNoCopies) {
  const auto refusal = [](const TestBox& box, const std::string& pairs) {
    return input_error_of([&] { Rig(problem_on(box, "boundary = [" + pairs + "]"), usual, Backend::cpu); });
  };
  const std::string along_x = "{surfaces = ['xmin', 'xmax'], type = 'periodic'}";
  EXPECT_EQ(refusal({.cells = {1, 1, 1}}, along_x), "(no error)");
  EXPECT_THAT(refusal({.cells = {2, 2, 2}, .jitter = 0.1}, along_x), testing::HasSubstr("Periodic Surface"));
  EXPECT_THAT(refusal({.cells = {1, 2, 1}}, "{surfaces = ['xmin', 'ymin'], type = 'periodic'}"),
              testing::HasSubstr("has 2 faces, and its partner has 4"));
  EXPECT_THAT(refusal({.cells = {1, 1, 1}}, "{surfaces = ['xmin', 'xmin'], type = 'periodic'}"),
              testing::HasSubstr("has no copy"));
  EXPECT_THAT(refusal({.cells = {1, 1, 1}}, along_x + "," + along_x),
              testing::HasSubstr("in another periodic pair"));
}

TEST(Stiffness, NoPassiveMediumOrWallBlowsUp) {
  for (unsigned seed = 0; seed < 80; ++seed) {
    std::mt19937 random(seed);
    const auto around = [&](double middle, double decades) {
      return middle * std::pow(10, std::uniform_real_distribution(-decades, decades)(random));
    };
    const auto sometimes = [&](double value) { return random() % 2 == 0 ? value : 0; };
    // Around the mesh's own rates, where the limits meet, and far above them.
    const double rate = seed % 4 == 0 ? 1e14 : 2e9;
    Material material{around(1, 1), around(1, 0.5), sometimes(around(rate * two_pi * si::eps0, 1))};
    if (seed % 3 == 0) {
      material.permittivity = RelativeConstant(Tensor{{3, 1, 0}, {1, 2, 1}, {0, 1, around(4, 0.5)}});
    }
    if (random() % 2 == 0) material.poles.push_back(Pole::drude(around(rate, 1), sometimes(around(rate, 1))));
    if (random() % 2 == 0) {
      material.poles.push_back(Pole::lorentz(around(1, 1), around(rate, 1), sometimes(around(rate, 1))));
    }
    if (random() % 3 == 0) material.poles.push_back(Pole::debye(around(3, 1), around(0.2 / rate, 1)));
    const TestBox box{.cells = {2, 1, 1}, .jitter = 0.1, .seed = seed, .region = [](const Point& at) {
                        return at.x < 0.7 ? 1 : 2;
                      }};
    Problem problem{swirled(box, sometimes(0.03)), {material_in(1, material), material_in(2, {})}};
    if (seed % 2 == 1) {
      problem.boundaries.push_back(
          walls_on({"1", "4"}, "impedance", fmt::format(", conductivity = {}", around(1, 4))));
    }

    Rig rig(problem, {1 + static_cast<int>(seed % 7 / 3), Precision::float64, PipelineKind::fused},
            Backend::cpu);
    rig.start_from_noise();
    const double start = rig.energy();
    for (int round = 0; round < 12; ++round) {
      rig.take_steps(100);
      ASSERT_LE(rig.energy(), start) << "seed " << seed;
    }
  }
}

}  // namespace
}  // namespace curlew::test
