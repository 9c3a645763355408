#include "dg/edges/edge_correction.hpp"

#include <fmt/format.h>

#include <numbers>
#include <random>

#include "dg/edges/ground_plane.hpp"
#include "dg/edges/singular_field.hpp"
#include "mesh/topology/bend.hpp"
#include "support/open_cases.hpp"
#include "support/rig.hpp"
#include "support/stripline.hpp"
#include "support/worst.hpp"

namespace curlew::test {
namespace {

using std::numbers::pi;

/// With a sector for each quadrant.
Wedge wedge_of(int quadrants) {
  Wedge wedge{.angle = quadrants * pi / 2};
  const auto ray = [](int i) { return Point{std::cos(i * pi / 2), std::sin(i * pi / 2), 0}; };
  for (int i = 0; i < quadrants; ++i) wedge.sectors.push_back({GlobalElement{i}, ray(i), ray(i + 1)});
  return wedge;
}

TEST(SingularFields, HaveMeixnersExponents) {
  const Tensor air = Tensor::identity(), crystal{{3, 1, 0.5}, {1, 7, 0}, {0.5, 0, 2}};
  const auto exponent = [](const std::vector<Tensor>& media, bool first, bool last) {
    return SingularField(wedge_of(static_cast<int>(media.size())), media, {first, last}).exponent();
  };
  EXPECT_NEAR(exponent({air, air, air}, true, true), 2.0 / 3, 1e-8);
  EXPECT_NEAR(exponent({air, air, air}, false, false), 2.0 / 3, 1e-8);
  EXPECT_NEAR(exponent({air, air, air}, true, false), 1.0 / 3, 1e-8);
  EXPECT_NEAR(exponent({air, air, 9.0 * air, 9.0 * air}, true, true), 0.5, 1e-8);
  EXPECT_NEAR(exponent({crystal, crystal, crystal, crystal}, true, true), 0.5, 1e-8);
  // This is the foot of a thick strip on a board.
  EXPECT_NEAR(exponent({air, 9.0 * air, 9.0 * air}, true, true), 2 / pi * std::atan(std::sqrt(1 + 2.0 / 9)),
              1e-8);
}

TEST(SingularFields, MeetTheConditionsAtInterfacesAndWalls) {
  const std::vector<Tensor> media{
      Tensor::identity(), {{3, 1, 0.5}, {1, 7, 0}, {0.5, 0, 2}}, 4.0 * Tensor::identity()};
  const Wedge wedge = wedge_of(3);
  const SingularField field(wedge, media, {true, false});
  const auto along_and_flux = [&](int sector, const Point& ray) {
    const Point value = field.at(sector, in_cross_section(0.7 * ray));
    return Complex(dot(value, ray), cross(ray, media[sector] * value).z);
  };
  for (int i = 1; i < 3; ++i) {
    const Point& ray = wedge.sectors[i].first;
    EXPECT_LT(std::abs(along_and_flux(i, ray) / along_and_flux(i - 1, ray) - 1.0), 1e-12);
  }
  EXPECT_NEAR(along_and_flux(0, wedge.sectors[0].first).real(), 0, 1e-12);
  EXPECT_NEAR(along_and_flux(2, wedge.sectors[2].second).imag(), 0, 1e-8);
}

TEST(GroundPlanes, GiveTheFieldOfACapacitorsRim) {
  // Maxwell's map gives the position and the field for each value of the complex potential.
  const Complex along = std::polar(1.0, 0.7);
  constexpr double gap = 0.3;
  Worst error;
  for (int flux = -40; flux <= 6; ++flux) {
    for (const double potential : {0.02, 0.5, 1.5, 2.5, 3.1}) {
      const Complex w(flux, potential), a = std::exp(w) - 1.0 - w;
      const Complex exact = Complex(0, 1) * std::sqrt(-2.0 * a) / (std::exp(w) - 1.0);
      const GroundPlane below{along, Complex(0, -gap) * along, 1}, above{along, -below.foot, 1};
      error.note(std::abs(std::exp(below.log_factor(gap / pi * a * along)) / exact - 1.0));
      error.note(
          std::abs(std::exp(above.log_factor(gap / pi * std::conj(a) * along)) / std::conj(exact) - 1.0));
    }
  }
  EXPECT_LT(error.value(), 1e-8);
}

const std::string metal_strip = "{ surfaces = 10, type = 'pec' }";

std::string with_walls(const std::string& walls) { return "boundary = [" + walls + "]\n"; }

/// The least principal factors on ε and on μ of the corrected elements, in ascending order.
std::vector<double> factors_of(Mesh mesh, const std::string& toml, int order = 2) {
  Log log;
  const Problem problem = problem_on({}, toml);
  prepare_mesh(mesh, problem.materials, problem.boundaries, log);
  correct_edges(Media(mesh.outline, problem.materials, problem.boundaries, log), order, std::nullopt, mesh);
  std::vector<double> factors;
  for (const auto& [element, own] : mesh.corrected) {
    for (const Tensor& root : {own.electric(), own.magnetic()}) factors.push_back(eigenvalues(root * root).x);
  }
  std::ranges::sort(factors);
  return factors;
}

/// A quarter of a coaxial line, whose wire has so many facets on that quarter.
Mesh quarter_coax(int facets, bool is_curved) {
  const auto wrapped = [&](const Point& at) {
    const double angle = at.y * pi / 2 / facets;
    return Point{(1 + at.x) * std::cos(angle), (1 + at.x) * std::sin(angle), at.z};
  };
  DrawnGrid grid{{2, facets, 2}, [](const Point& /*at*/) { return 0; }};
  if (!is_curved) grid.move = wrapped;
  return is_curved ? bent(grid(), 2, wrapped) : grid();
}

TEST(EdgeFactors, LeaveSmoothWallsAlone) {
  EXPECT_THAT(factors_of(curved_ball(2, 1), ""), testing::IsEmpty());
  EXPECT_THAT(factors_of(curved_ball(1, 3), ""), testing::IsEmpty());
  EXPECT_THAT(factors_of(swirled(TestBox{.cells = {3, 3, 3}, .jitter = 0.15})(),
                         with_walls("{ surfaces = ['xmin', 'zmax'], type = 'pmc' }")),
              testing::IsEmpty());
  EXPECT_THAT(factors_of(quarter_coax(3, false), ""), testing::IsEmpty());
  // The same corners make an octagon, or a smooth wire.
  EXPECT_THAT(factors_of(quarter_coax(2, false), ""),
              testing::AllOf(testing::Not(testing::IsEmpty()), testing::Each(testing::Gt(0.98))));
  EXPECT_THAT(factors_of(quarter_coax(2, true), ""), testing::IsEmpty());
}

TEST(EdgeFactors, FadeAsAStepFlattens) {
  const auto lowering = [](double height) {
    const auto surface = [](const Point& at) {
      return (at.x == 2 && at.y < 1) || (at.y == 1 && at.x > 2) ? 10 : 0;
    };
    DrawnGrid grid{{4, 5, 2}, surface};
    grid.move = [&](const Point& at) { return Point{at.x, at.y < 1 ? 1 - height : at.y, at.z}; };
    return 1 - factors_of(grid(), with_walls(metal_strip)).at(0);
  };
  EXPECT_LT(lowering(0.1), lowering(1));
}

/// A strip in a periodic cell, from x = `start` to 6 more.
Mesh periodic_strip(int start) {
  const auto surface = [&](const Point& at) {
    return at.y == 1 && is_within(std::fmod(at.x - start + 12, 12), 0, 6) ? 10 : 0;
  };
  return DrawnGrid{{12, 2, 2}, surface}();
}

TEST(EdgeFactors, DoNotDependOnWhereAPeriodicCellIsCut) {
  const std::string walls = with_walls(metal_strip + ", { surfaces = ['xmin', 'xmax'], type = 'periodic' }");
  const std::vector<double> inside = factors_of(periodic_strip(3), walls);
  ASSERT_EQ(inside.size(), 2 * 2 * 2 * 6);
  // The other rim is six cells away, and is seen on one side of the cut alone.
  EXPECT_THAT(factors_of(periodic_strip(0), walls), testing::Pointwise(testing::DoubleNear(0.01), inside));
}

TEST(EdgeFactors, DoNotDependOnPlaceSizeOrKindOfMetal) {
  const Stripline line{.thickness = 0.3};
  const std::vector<double> plain = factors_of(line(), with_walls(metal_strip));
  ASSERT_FALSE(plain.empty());
  Mesh moved = line();
  for (Point& at : moved.vertices) {
    at = 1e-6 * Point{50 + at.z, 0.6 * at.x + 0.8 * at.y, 0.6 * at.y - 0.8 * at.x};
  }
  EXPECT_THAT(factors_of(moved, with_walls(metal_strip)),
              testing::Pointwise(testing::DoubleNear(1e-6), plain));
  EXPECT_EQ(factors_of(line(), with_walls("{ surfaces = 10, type = 'impedance', conductivity = 5e7 }")),
            plain);
}

TEST(EdgeFactors, NearOneAsTheOrderRises) {
  const auto lowering = [](int order) {
    return 1 - factors_of(Stripline{.cells_along = 1}(), with_walls(metal_strip), order).at(0);
  };
  for (int order = 2; order <= 8; ++order) {
    EXPECT_THAT(lowering(order) / lowering(order - 1), testing::AllOf(testing::Gt(0.3), testing::Lt(0.9)))
        << order;
  }
}

/// The relative error in the frequency of a shorted line's lowest mode, whose exact value is `hertz`.
double frequency_error(const std::function<Mesh()>& mesh, const std::string& toml, int order, Backend backend,
                       double hertz = Stripline::half_wave_hertz) {
  Problem problem = problem_on(mesh, toml);
  const Band band{0.4 * hertz, 1.5 * hertz};
  problem.sources = {dipole_at({0.2, -1.4, 5.3}, {0, 1, 0}, band)};
  Rig rig(problem, {order, Precision::float32, PipelineKind::fused, IntegratorKind::linear144}, backend);
  const std::vector<Resonance> modes = rig.resonances(band, 3 / hertz, {0, -1.4, 6});
  if (modes.empty()) return NAN;
  const double error = std::ranges::max(modes, {}, &Resonance::amplitude).frequency / hertz - 1;
  fmt::print("order {}: {:+.2f}%\n", order, 100 * error);
  return error;
}

using CorrectedStrips = OnEachBackend;
CURLEW_ON_EACH_BACKEND(CorrectedStrips);

TEST_P(CorrectedStrips, OfAnyWidthHeightAndThicknessHaveTheSpeedOfLight) {
  std::mt19937 random(5);
  const auto between = [&](double least, double most) {
    return std::lerp(least, most, static_cast<double>(random()) / std::mt19937::max());
  };
  for (int i = 0; i < 6; ++i) {
    const Stripline line{between(1, 3), i % 2 == 0 ? 0 : between(0.3, 0.7), between(-0.5, 0)};
    const int order = i < 4 ? 2 : 3;
    EXPECT_NEAR(frequency_error(line, with_walls(metal_strip), order, GetParam()), 0,
                order == 2 ? 0.01 : 0.005)
        << line.width << " by " << line.thickness << " at " << line.height;
  }
}

TEST_P(CorrectedStrips, MayLieCloseToTheGround) {
  // The elements at the rims are three times as wide as the gap, and those above them are as high.
  for (const double thickness : {0.0, 0.2}) {
    const std::array xs{-7.0, -4.0, -2.0, 0.0, 2.0, 4.0, 7.0};
    std::vector ys{-1.7, -1.05, 1.0, 4.0};
    if (thickness > 0) ys.insert(ys.begin() + 2, ys[1] + thickness);
    const double top = thickness > 0 ? 2 : 1;
    const auto surface = [&](const Point& at) {
      const bool is_flat_side = is_within(at.x, 2, 4) && (at.y == 1 || at.y == top);
      return is_flat_side || (is_within(at.y, 1, top) && (at.x == 2 || at.x == 4)) ? 10 : 0;
    };
    DrawnGrid grid{{6, static_cast<int>(ys.size()) - 1, 4}, surface};
    grid.move = [&](const Point& at) {
      return Point{xs.at(std::lround(at.x)), ys.at(std::lround(at.y)), at.z * Stripline::length / 4};
    };
    EXPECT_NEAR(frequency_error(grid, with_walls(metal_strip), 2, GetParam()), 0, 0.01) << thickness;
  }
}

TEST_P(CorrectedStrips, MayLieInASymmetryPlane) {
  const std::string walls = with_walls(metal_strip + ", { surfaces = 'ymax', type = 'pmc' }");
  EXPECT_NEAR(frequency_error(Stripline{.is_half = true}, walls, 2, GetParam()), 0, 0.01);
}

TEST_P(CorrectedStrips, MayBeMagnetic) {
  const std::string walls =
      with_walls("{ surfaces = [10, 'xmin', 'xmax', 'ymin', 'ymax', 'zmin', 'zmax'], type = 'pmc' }");
  Problem problem = problem_on(Stripline{}, walls);
  const Band band{0.4 * Stripline::half_wave_hertz, 1.5 * Stripline::half_wave_hertz};
  problem.sources = {dipole_at({0.2, -1.4, 1.3}, {1, 0, 0}, band)};
  Rig rig(problem, {2, Precision::float32, PipelineKind::fused}, GetParam());
  EXPECT_NEAR(rig.resonances(band, 3 / Stripline::half_wave_hertz, {0, -1.4, 2}).at(0).frequency /
                  Stripline::half_wave_hertz,
              1, 0.01);
}

TEST_P(CorrectedStrips, MayLieInACrystal) {
  const std::string crystal = "material = [{ regions = [1, 2], permittivity = [4, 4, 9] }]\n";
  EXPECT_NEAR(frequency_error(Stripline{}, crystal + with_walls(metal_strip), 2, GetParam(),
                              Stripline::half_wave_hertz / 2),
              0, 0.01);
}

TEST_P(CorrectedStrips, MayHaveCurvedElements) {
  // The mesh slides within the box and along the strip, and neither changes its shape.
  const auto mesh = [] {
    return bent(Stripline{}(), 2, [](const Point& at) {
      return at + Point{0, 0, 0.5 * std::sin(pi * at.z / Stripline::length) * std::cos(at.x + at.y)};
    });
  };
  EXPECT_NEAR(frequency_error(mesh, with_walls(metal_strip), 2, GetParam()), 0, 0.01);
}

/// The error in the frequency of a cavity's mode, which a dipole along y drives.
double cavity_error(const std::function<Mesh()>& mesh, const Point& dipole, double hertz, int order,
                    Backend backend, const std::string& walls = metal_strip) {
  Problem problem = problem_on(mesh, with_walls(walls));
  const Band band{0.7 * hertz, 1.2 * hertz};
  problem.sources = {dipole_at(dipole, {0, 1, 0}, {0.3 * hertz, 1.5 * hertz})};
  Rig rig(problem, {order, Precision::float32, PipelineKind::fused, IntegratorKind::linear144}, backend);
  const std::vector<Resonance> modes = rig.resonances(band, 8 / hertz, dipole);
  const auto error_of = [&](const Resonance& mode) { return std::abs(mode.frequency / hertz - 1); };
  if (modes.empty()) return NAN;
  const double error = std::ranges::min(modes, {}, error_of).frequency / hertz - 1;
  fmt::print("order {}: {:+.2f}%\n", order, 100 * error);
  return error;
}

TEST_P(CorrectedStrips, DoNotDisturbAWaveThatGrazesThem) {
  // E is normal to the strip, so this mode of the empty box has no singular part.
  const double hertz = si::c0 / 2 * std::hypot(1.0 / 8, 1 / Stripline::length);
  for (const double width : {1, 3}) {
    EXPECT_NEAR(cavity_error(Stripline{.width = width}, {0.2, -1.4, 5.3}, hertz, 2, GetParam()), 0, 0.002)
        << width;
  }
}

TEST_P(CorrectedStrips, AreRightWithEAlongTheEdge) {
  // A square with a side of 4, and with a fin from one wall to its centre or without one quadrant. The
  // Laplacian's lowest eigenvalues for a side of 2 are 8.3713 and 9.6397.
  const auto fin = [](const Point& at) { return at.z == 2 && at.x > 2; };
  const auto corner = [&](const Point& at) { return fin(at) || (at.x == 2 && at.z > 2); };
  const auto error = [&](const auto& is_metal, double eigenvalue) {
    const DrawnGrid grid{{4, 1, 4}, [&](const Point& at) { return is_metal(at) ? 10 : 0; }};
    return cavity_error(grid, {1.3, 0.5, 1.4}, si::c0 * std::sqrt(eigenvalue) / 2 / two_pi, 2, GetParam());
  };
  EXPECT_NEAR(error(fin, 8.3713), 0, 0.003);
  EXPECT_NEAR(error(corner, 9.6397), 0, 0.001);
}

/// A strip of 4 by 14 in the middle of a box of 10 by 8 by 22, or a sheet across the box with such a slot.
Mesh open_strip(bool is_slot) {
  const std::array xs{-5.0, -2.0, 0.0, 2.0, 5.0}, ys{-4.0, -1.5, 0.0, 1.5, 4.0};
  const std::array zs{-11.0, -7.0, -4.0, 0.0, 4.0, 7.0, 11.0};
  const auto surface = [&](const Point& at) {
    return at.y == 2 && (is_within(at.x, 1, 3) && is_within(at.z, 1, 5)) != is_slot ? 10 : 0;
  };
  DrawnGrid grid{{4, 4, 6}, surface};
  grid.move = [&](const Point& at) {
    return Point{xs.at(std::lround(at.x)), ys.at(std::lround(at.y)), zs.at(std::lround(at.z))};
  };
  return grid();
}

TEST_P(CorrectedStrips, MayHaveOpenEndsOrBeSlots) {
  // This is from the spectral-domain method. By Babinet's principle, the slot between magnetic walls has it
  // too.
  constexpr double hertz = 9.137e6;
  EXPECT_NEAR(cavity_error([] { return open_strip(false); }, {0.2, -2.1, 5.3}, hertz, 2, GetParam()), 0,
              0.01);
  const std::string walls =
      metal_strip + ", { surfaces = ['xmin', 'xmax', 'ymin', 'ymax', 'zmin', 'zmax'], type = 'pmc' }";
  EXPECT_NEAR(cavity_error([] { return open_strip(true); }, {2.3, -1.1, 0.3}, hertz, 2, GetParam(), walls), 0,
              0.01);
}

TEST_P(CorrectedStrips, MayMeetAtFicherasCorner) {
  // A cube with a side of 4 lacks one octant. For a side of 2, the lowest eigenvalue is 3.21987.
  const auto surface = [](const Point& at) { return std::min({at.x, at.y, at.z}) == 2 ? 10 : 0; };
  const double hertz = si::c0 * std::sqrt(3.21987) / 2 / two_pi;
  EXPECT_NEAR(cavity_error(DrawnGrid{{4, 4, 4}, surface}, {1.3, 1.6, 1.4}, hertz, 2, GetParam()), 0, 0.003);
}

TEST_P(CorrectedStrips, NeverGainEnergy) {
  const std::string toml = R"(
    material = [{ regions = 1, permittivity = [10, 2, 5], conductivity = 1e-4, poles = [{ type = "debye", strength = 2, relaxation_time = 1e-8 }] },
                { regions = 2, permeability = 2, poles = [{ type = "lorentz", strength = 3, frequency = "30 MHz", damping = "1 kHz" }] }]
    boundary = [{ surfaces = 10, type = "pec" }])";
  Rig rig(problem_on(Stripline{.width = 0.5, .thickness = 0.2}, toml),
          {1, Precision::float64, PipelineKind::fused}, GetParam());
  rig.start_from_noise();
  for (int round = 0; round < 40; ++round) {
    const double before = rig.energy();
    rig.take_steps(10);
    ASSERT_LT(rig.energy(), before) << round;
  }
}

const std::string resonator = R"(
  solver = { order = 2, end_time = "1600 ns" }
  boundary = [{ surfaces = 10, type = "pec" }]
  source = [{ type = "dipole", position = [0.2, -1.4, 5.3], direction = [0, 1, 0], band = ["5 MHz", "18 MHz"] }]
  monitor = [{ type = "resonances", name = "modes" }])";

TEST_P(CorrectedStrips, AreSlowOnceTheKeyTurnsTheCorrectionOff) {
  const Outcome run(Stripline{}(), resonator, GetParam(), {"solver.edge_correction=false"});
  EXPECT_THAT(run.table("modes").at("frequency_Hz").at(0) / Stripline::half_wave_hertz,
              testing::AllOf(testing::Gt(0.9), testing::Lt(0.98)));
}

TEST_P(CorrectedStrips, HaveTheQOfTheirFilling) {
  constexpr double conductivity = 1e-6;
  const Outcome run(Stripline{}(), resonator, GetParam(),
                    {fmt::format("material=[{{ regions = [1, 2], conductivity = {} }}]", conductivity)});
  const Columns modes = run.table("modes");
  EXPECT_NEAR(modes.at("Q").at(0) * conductivity / (two_pi * modes.at("frequency_Hz").at(0) * si::eps0), 1,
              2e-3);
}

TEST_P(CorrectedStrips, HaveTheirImpedanceAtPortsAndInS) {
  const std::string through = R"(
    solver = { order = 2 }
    boundary = [{ surfaces = 10, type = "pec" }]
    port = [{ type = "waveguide", surface = "zmin" }, { type = "waveguide", surface = "zmax" }]
    monitor = [{ type = "s_parameters", name = "s", band = ["3 MHz", "15 MHz"], frequencies = ["6.2457 MHz"] }])";
  const Stripline line{.width = 1.2};
  const Outcome run(line(), through, GetParam());

  // The conformal map of a strip between endless plates. The side walls lower this by 0.3%.
  const double k = 1 / std::cosh(pi * line.width / 8);
  const double exact = si::z0 / 4 * std::comp_ellint_1(k) / std::comp_ellint_1(std::sqrt(1 - k * k));
  const double reported = run.table("s").at("Z1_line_real_ohm").at(0) / exact - 1;
  // The line is a quarter wave long, so S11 is the relative difference of its impedance from the ports'.
  const Network network = run.network("s.s2p");
  fmt::print("reported {:+.2f}%, S11 {:.4f}\n", 100 * reported, std::abs(network.s11.at(0)));
  EXPECT_NEAR(reported, -0.003, 0.004);
  EXPECT_LT(std::abs(network.s11.at(0)), 0.01);
  EXPECT_NEAR(std::arg(network.s21.at(0)) / (-pi / 2), 1, 0.01);
}

TEST(EdgeCorrection, LeavesAnErrorThatFallsOnRefinement) {
  const std::string walls = with_walls(metal_strip + ", { surfaces = 'ymax', type = 'pmc' }");
  const auto error = [&](int refinement) {
    const Stripline line{.cells_along = 6, .refinement = refinement, .is_half = true};
    return std::abs(frequency_error(line, walls, 1, Backend::cpu));
  };
  EXPECT_LT(error(3), 0.7 * error(1));
}

}  // namespace
}  // namespace curlew::test
