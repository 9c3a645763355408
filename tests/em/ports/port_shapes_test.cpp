// The shapes and signs of ports, across paths for direct current.
#include <fmt/format.h>

#include <random>
#include <set>

#include "core/constants.hpp"
#include "mesh/topology/bend.hpp"
#include "support/lines.hpp"
#include "support/worst.hpp"

namespace curlew::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

constexpr double through_tolerance = 1e-4;

/// Cells of a cross-section 4 wide, from the ground up to a strip at y = 2, that a random walk has visited.
using Patch = std::set<std::array<int, 2>>;

Patch random_patch(int start, std::mt19937& random) {
  std::array cell{start, 1};
  Patch patch{cell};
  for (bool is_grounded = false; !is_grounded || random() % 3 != 0; patch.insert(cell)) {
    if (random() % 3 == 0) {
      cell[1] = 1 - cell[1];
    } else {
      cell[0] = std::clamp(cell[0] + (random() % 2 == 0 ? 1 : -1), 0, 3);
    }
    is_grounded = is_grounded || cell[1] == 0;
  }
  return patch;
}

double error_of_random_microstrip(unsigned seed, Backend backend) {
  std::mt19937 random(seed);
  const auto uniform = [&] { return static_cast<double>(random()) / std::mt19937::max(); };
  const int left = static_cast<int>(random() % 2), width = 1 + static_cast<int>(random() % 3);
  std::array<std::array<Patch, 2>, 2> patches;  // [port][the second may be empty, or a piece apart]
  for (auto& [first, second] : patches) {
    first = random_patch(left, random);
    if (random() % 2 == 0) second = random_patch(left + width - 1, random);
    std::erase_if(second, [&own = first](const auto& cell) { return own.contains(cell); });
  }
  const double angle = two_pi * uniform(), taper = 0.6 * uniform() - 0.2;
  const auto turned = [&](const Point& at) {
    return Point{at.x * std::cos(angle) - at.y * std::sin(angle),
                 at.x * std::sin(angle) + at.y * std::cos(angle), at.z};
  };
  const DrawnGrid grid{.cells = {4, 3, 2},
                       .surface =
                           [&](const Point& at) {
                             if (at.y == 2 && is_within(at.x, left, left + width)) return 10;
                             const int port = at.z == 0 ? 0 : 1;  // one is on the outside, and one inside
                             if (at.z != port) return 0;
                             const std::array cell{static_cast<int>(at.x), static_cast<int>(at.y)};
                             return patches[port][0].contains(cell)   ? 11 + port
                                    : patches[port][1].contains(cell) ? 21 + port
                                                                      : 0;
                           },
                       .move =
                           [&](const Point& at) {
                             return turned(Point{at.x * (1 + taper * at.y / 3), at.y, at.z} +
                                           0.25 * Point{uniform(), uniform(), uniform()});
                           }};

  std::vector<std::string> keys{fmt::format("solver.order={}", seed % 8 == 0 ? 2 : 1)};
  const Point direction = turned({0, random() % 2 == 0 ? 1.0 : -1.0, 0});
  for (const int port : {0, 1}) {
    if (!patches[port][1].empty()) {
      keys.push_back(fmt::format("port[{}].surface=[{}, {}]", port, 11 + port, 21 + port));
    }
    if (random() % 2 == 0) {
      keys.push_back(fmt::format("port[{}].direction=[{}, {}, 0]", port, direction.x, direction.y));
    }
  }
  return through_error(Outcome(grid(), line_case, backend, keys));
}

using PortShapes = OnEachBackend;
CURLEW_ON_EACH_BACKEND(PortShapes);

TEST_P(PortShapes, DrawnAtRandomPassDirectCurrent) {
  Worst worst;
  for (unsigned seed = 1; seed <= 24; ++seed) {
    const double error = error_of_random_microstrip(seed, GetParam());
    EXPECT_LT(error, through_tolerance) << "seed " << seed;
    worst.note(error);
  }
  worst.shown_as("from S21 = 1");
}

TEST_P(PortShapes, OverTheGapsOfACoplanarLineAreInParallel) {
  EXPECT_LT(through_error(
                Outcome(DrawnGrid{coplanar_cells, coplanar_line}(), line_case, GetParam(), coplanar_keys)),
            through_tolerance);
  const Mesh in_one_surface = DrawnGrid{coplanar_cells, [](const Point& at) {
                                          const int number = coplanar_line(at);
                                          return number > 20 ? number - 10 : number;
                                        }}();
  for (const char* const key : {"solver.order=2", "port[0].direction=[1, 0, 0]"}) {
    EXPECT_LT(through_error(Outcome(in_one_surface, line_case, GetParam(), {key})), through_tolerance) << key;
  }
}

TEST(LumpedPorts, PiecesInParallelTakeWhatCurrentTheirLoadsDraw) {
  // The second port leaves one of the grounds floating.
  const Mesh mesh = DrawnGrid{coplanar_cells, coplanar_line}();
  EXPECT_LT(through_error(Outcome(mesh, line_case, Backend::cpu, {coplanar_keys[0]})), through_tolerance);
}

TEST(LumpedPorts, OnePieceMaySpanAStripAndBothItsGrounds) {
  const DrawnGrid grid{coplanar_cells, [](const Point& at) {
                         if (at.y == 1 && is_within(at.x, 1, 4) && at.z < 1) return 11;
                         return coplanar_line(at);
                       }};
  EXPECT_LT(through_error(Outcome(grid(), line_case, Backend::cpu, {coplanar_keys[1]})), through_tolerance);
}

TEST(LumpedPorts, AShortedCoplanarLineIsStillDrivenFromItsStrip) {
  const DrawnGrid grid{coplanar_cells,
                       [](const Point& at) { return at.y == 1 && at.z > 2 ? 10 : coplanar_line(at); }};
  const auto henries = [&](const std::string& surface) {
    return Outcome(grid(), line_case, Backend::cpu, {"port=[{type = 'lumped', surface = " + surface + "}]"})
        .table("s")["Z1_input_imag_ohm"]
        .at(0);
  };
  // The two slots' currents add up in the strip that they share, so in parallel they have over half of one's.
  const double ratio = henries("[11, 21]") / henries("11");
  EXPECT_GT(ratio, 0.5);
  EXPECT_LT(ratio, 0.8);
}

TEST(LumpedPorts, AConductingMediumIsATerminal) {
  const DrawnGrid grid{
      .cells = {3, 3, 3},
      .surface =
          [](const Point& at) {
            if (at.y == 2 && is_within(at.x, 1, 2)) return 10;
            return at.y > 1 || at.y == 0 ? 0 : at.z == 1 ? 11 : at.z == 2 ? 12 : 0;
          },
      .region = [](const Point& at) { return is_within(at.x, 1, 2) && is_within(at.y, 1, 2) ? 2 : 1; }};
  const Outcome run(grid(), line_case, Backend::cpu,
                    {"material=[{regions = 1}, {regions = 2, conductivity = 100}]",
                     "port[0].direction=[0, 1, 0]", "port[0].resistance=600", "port[1].resistance=600"});
  // Each port meets a few times 1 / (σ · 1 mm) = 10 Ω on its way to the strip.
  EXPECT_NEAR(run.network("s.s2p").s21.at(0).real(), 1, 0.05);
}

/// A strip at y = 1 in a metal box, with a waveguide port at its far end and perhaps a post to the ground.
Mesh stripline(bool is_shorted, double side) {
  return DrawnGrid{.cells = {3, 2, 4},
                   .surface =
                       [=](const Point& at) {
                         if (!is_within(at.x, 1, 2)) return 0;
                         if (at.y == 1 && at.z > 1) return 10;
                         if (!is_within(at.y, 0, 1)) return 0;
                         return at.z == 1 ? 11 : is_shorted && at.z == 3 ? 10 : 0;
                       },
                   .move =
                       [=](const Point& at) {
                         return Point{at.x, side * at.y, at.z};
                       }}();
}

TEST(PortSigns, OfLumpedAndTemPortsAgree) {
  for (const bool is_shorted : {false, true}) {
    for (const double side : {1.0, -1.0}) {
      const Outcome run(
          stripline(is_shorted, side), line_case, Backend::cpu,
          {"boundary=[{surfaces = 10, type = 'pec'}]", "port[1]={type = 'waveguide', surface = 'zmax'}",
           "port[0].resistance=90", "monitor[0].frequencies=['1 GHz']"});
      const Complex s21 = run.network("s.s2p").s21.at(0);
      // A post is an inductance across the line, which turns S21 forward by a right angle.
      EXPECT_NEAR(std::arg(s21), is_shorted ? two_pi / 4 : 0, 0.2) << "side " << side;
    }
  }
}

TEST(PortSigns, AgreeAcrossALineThatTwists) {
  const auto twisted = [](const Point& at) {
    const double angle = two_pi / 2 * at.z / 8, x = at.x - 0.5, y = at.y - 0.5;
    return Point{x * std::cos(angle) - y * std::sin(angle), x * std::sin(angle) + y * std::cos(angle),
                 at.z / 2};
  };
  const DrawnGrid grid{.cells = {1, 1, 8}, .surface = [](const Point& /*at*/) { return 0; }, .move = twisted};
  const Outcome run(grid(), line_case, Backend::cpu,
                    {"boundary=[{surfaces = ['xmin', 'xmax'], type = 'pmc'}]", "port[0].surface=zmin",
                     "port[1].surface=zmax"});
  EXPECT_LT(through_error(run), through_tolerance);
}

TEST(PortSigns, FollowTheDirectionsThatAreGiven) {
  const DrawnGrid plates{{1, 1, 2}, [](const Point& /*at*/) { return 0; }};
  const Outcome run(plates(), line_case, Backend::cpu,
                    {"boundary=[{surfaces = ['xmin', 'xmax'], type = 'pmc'}]", "port[0].surface=zmin",
                     "port[1].surface=zmax", "port[0].direction=[0, 1, 0]", "port[1].direction=[0, -1, 0]"});
  EXPECT_NEAR(run.network("s.s2p").s21.at(0).real(), -1, 1e-3);
}

TEST(LumpedPorts, WhatCarriesNoCurrentIsRefused) {
  const auto refusal = [](const std::function<bool(const Point&)>& is_port, const std::string& direction) {
    const DrawnGrid grid{{4, 3, 2}, [&](const Point& at) {
                           if (at.y == 2 && is_within(at.x, 1, 2)) return 10;
                           return at.z == 1 && is_port(at) ? 11 : 0;
                         }};
    return refusal_of(grid(), line_case, {"port=[{type = 'lumped', surface = 11" + direction + "}]"});
  };
  const std::string up = ", direction = [0, 1, 0]";
  const auto under_strip = [](const Point& at) { return is_within(at.x, 1, 2) && at.y < 2; };
  EXPECT_THAT(refusal(under_strip, ", direction = [1, 0, 0]"), HasSubstr("across its \"direction\""));
  EXPECT_THAT(refusal(under_strip, ", direction = [0, 0, 1]"), HasSubstr("through this surface"));
  EXPECT_THAT(refusal([](const Point& at) { return is_within(at.x, 2, 3) && at.y < 2; }, up),
              HasSubstr("a point alone"));
  EXPECT_THAT(refusal([](const Point& at) { return is_within(at.y, 1, 2); }, up), HasSubstr("bare rim"));
  EXPECT_THAT(refusal([](const Point& at) { return at.y < 1; }, ""), HasSubstr("touches only one"));
  EXPECT_THAT(refusal([](const Point& at) { return is_within(at.x, 1, 2) && at.y < 1; }, up),
              HasSubstr("touches nothing"));
}

using TemPorts = OnEachBackend;
CURLEW_ON_EACH_BACKEND(TemPorts);

const std::vector<std::string> tem_keys{
    "port=[{type = 'waveguide', surface = 'zmin'}, {type = 'waveguide', surface = 'zmax'}]",
    "monitor[0].frequencies=['0.5 GHz', '2 GHz']", "solver.order=2"};

TEST_P(TemPorts, OnAStripLoseNoPower) {
  const DrawnGrid grid{{3, 2, 2},
                       [](const Point& at) { return at.y == 1 && is_within(at.x, 1, 2) ? 10 : 0; }};
  std::vector<std::string> keys = tem_keys;
  keys.emplace_back("boundary=[{surfaces = 10, type = 'pec'}]");
  const Network s = Outcome(grid(), line_case, GetParam(), keys).network("s.s2p");
  Worst loss;
  for (const Complex s21 : s.s21) loss.note(decibels(std::abs(s21)));
  EXPECT_LT(loss.shown_as("loss in dB"), 0.005);
}

/// A quarter of a coaxial line, in two elements round.
Mesh quarter_coax() {
  return bent(TestBox{{1, 2, 2}}(), 2, [](const Point& at) {
    const double radius = 1 + 1.3 * at.x, angle = two_pi / 4 * at.y;
    return Point{radius * std::cos(angle), radius * std::sin(angle), 3 * at.z};
  });
}

TEST(HollowPorts, OnCurvedFacesGainNoPower) {
  const Outcome run(quarter_coax(), line_case, Backend::cpu,
                    {tem_keys[0], "solver.order=2", "boundary=[]", "monitor[0].band=['70 GHz', '90 GHz']",
                     "monitor[0].frequencies=3"});
  EXPECT_LT(run.summary("/results/s/passivity"), 1e-4);
  EXPECT_GT(std::abs(run.network("s.s2p").s21.at(0)), 0.95);
}

TEST_P(TemPorts, OnCurvedFacesNeitherGainNorLose) {
  std::vector<std::string> keys = tem_keys;
  keys.emplace_back("boundary=[{surfaces = ['ymin', 'ymax'], type = 'pmc'}]");
  const Outcome run(quarter_coax(), line_case, GetParam(), keys);
  EXPECT_NEAR(std::abs(run.network("s.s2p").s21.at(0)), 1, through_tolerance);
  EXPECT_NEAR(run.table("s")["Z1_line_real_ohm"].at(0) / (4 * si::z0 / two_pi * std::log(2.3)), 1, 2e-3);
}

TEST_P(TemPorts, InALossyMediumArePassive) {
  std::vector<std::string> keys = tem_keys;
  keys.insert(keys.end(), {"boundary=[{surfaces = ['xmin', 'xmax'], type = 'pmc'}]",
                           "material=[{regions = 1, permittivity = 4, conductivity = 0.2}, {regions = 2}]",
                           "monitor[0].band=['0.5 GHz', '4 GHz']"});
  const Outcome run(guide(4, 2, {3, 3}, {1, 1, 2}), line_case, GetParam(), keys);
  EXPECT_THAT(run.warnings(), IsEmpty());
  EXPECT_LT(run.summary("/results/s/passivity"), 1e-3);
  EXPECT_LT(run.summary("/results/s/reciprocity"), 1e-3);
}

}  // namespace
}  // namespace curlew::test
