// Planes, borders and jumps that a step could pass over, and gaps in maps that a track must not.
#include <fmt/format.h>

#include <random>

#include "core/text.hpp"
#include "support/environment.hpp"
#include "support/particles.hpp"
#include "support/worst.hpp"

namespace curlew::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Edges : public OnEachBackend {
 protected:
  /// The first line of a case with this map.
  std::string with_map(const std::string& rows, const std::string& keys = "") {
    return fmt::format("applied_field = [{{file = '{}'{}}}]\n", folder.write("map.csv", rows).string(), keys);
  }

  ScratchFolder folder;
};
CURLEW_ON_EACH_BACKEND(Edges);

const std::vector<std::string> precisions{"", in_double};

/// By = 0.1 T on the nodes of x and y from -1 to 1 m, and of z from 3 to 7 m. `at_hole` is the row of (1, 1,
/// 6).
std::string dipole_rows(const std::string& at_hole = "1,1,6,0,0.1,0\n") {
  std::string rows = "x_m,y_m,z_m,Bx_T,By_T,Bz_T\n";
  for (int i = 0; i < 45; ++i) {
    const int x = i % 3 - 1, y = i / 3 % 3 - 1, z = 3 + i / 9;
    rows += x == 1 && y == 1 && z == 6 ? at_hole : fmt::format("{},{},{},0,0.1,0\n", x, y, z);
  }
  return rows;
}

TEST_P(Edges, NoTrackPassesAPlaneThatItsStepsLandOn) {
  std::mt19937 random(1);
  std::normal_distribution<double> normal;
  for (const std::string& precision : precisions) {
    for (const char* keys : {"max_step = 0.02", "max_step = 0.25", "step = 0.1", "step = 0.125"}) {
      for (const double from : {0, -1}) {
        const ParticleRig rig(
            precision +
                fmt::format("applied_field = [{{B = [0, 0, '0.1*exp(-((z-0.5)/0.1)^2)']}}]\nswim = "
                            "{{max_path = 2, planes = [{{point = [0, 0, {}], normal = [0, 0, 1]}}], {}}}",
                            from + 1, keys),
            GetParam());
        std::vector<Swimmer> beam(100);
        for (Swimmer& each : beam) {
          const Point p{1e4 * normal(random), 0, 1e9 + 1e6 * normal(random)};
          each = {{{1e-3 * normal(random), 0, from}, p, 0, 0}, -1, electron_mass_ev};
        }
        rig.engine().swim(beam);
        Worst path;
        for (const Swimmer& each : beam) path.note(each.state.path - 1);
        EXPECT_LT(path.value(), 1e-6) << precision << keys;
      }
    }
  }
}

TEST_P(Edges, ATrackLeavesThePlaneThatItStartsOnAndMeetsItAgain) {
  for (const std::string& precision : precisions) {
    const ParticleRig rig(precision +
                              "applied_field = [{B = [0, 'z > 3 ? 1 : 0', 0]}]\n"
                              "swim = {max_path = 9, planes = [{point = [0, 0, 3], normal = [0, 0, 1]}]}",
                          GetParam());
    const Swimmer end = rig.swim("p", {0, 0, 3}, {0, 0, si::c0});
    EXPECT_EQ(end.status, SwimStatus::met_plane);
    EXPECT_NEAR(end.state.position.x, -2, 1e-5);
  }
}

TEST_P(Edges, ADipoleKicksWhateverTheStep) {
  for (const std::string& field :
       {with_map(dipole_rows()),
        std::string("applied_field = [{B = [0, 'abs(z - 5) < 2 ? 0.1 : 0', 0]}]\n")}) {
    for (const std::string& precision : precisions) {
      for (const char* keys : {"", ", step = 25"}) {
        const ParticleRig rig(precision + field + fmt::format("swim = {{max_path = 100{}}}", keys),
                              GetParam());
        EXPECT_NEAR(rig.swim("p", {}, {0, 0, 1e9}).state.momentum.x / (0.4 * si::c0), -1, 1e-5)
            << field << keys;
      }
    }
  }
}

TEST_P(Edges, AMagnetThatFillsLittleOfAFineMapKicksInFull) {
  for (const double background : {0.0, 0.05}) {
    std::string rows = "x_m,y_m,z_m,Bx_T,By_T,Bz_T\n";
    for (int i = 0; i < 5 * 5 * 41; ++i) {
      const int x = i % 5 - 2, y = i / 5 % 5 - 2, z = i / 25;
      rows += fmt::format("{},{},{},0,{},0\n", x, y, 0.1 * z,
                          background + (x == 0 && y == 0 && z == 23 ? 0.1 : 0));
    }
    const ParticleRig rig(in_double + with_map(rows) + "swim = {max_path = 10, tolerance = 1e-3}",
                          GetParam());
    Worst kick;
    for (int i = 0; i < 12; ++i) {
      const Swimmer end = rig.swim("p", {0, 0, -1 - 0.031 * i}, {0, 0, 1e14});
      kick.note((end.state.momentum.x / si::c0 + 4 * background) / 0.01 + 1);
    }
    EXPECT_LT(kick.shown_as("kick"), 1e-5);
  }
}

TEST_P(Edges, AWeakMagnetInASmoothlyVaryingMapKicksInFull) {
  const auto kick_with = [&](double tesla) {
    std::string rows = "x_m,y_m,z_m,Bx_T,By_T,Bz_T\n";
    for (int i = 0; i < 2 * 2 * 401; ++i) {
      const int z = i / 4;
      rows += fmt::format("{},{},{},0,{},0\n", i % 2 * 2 - 1, i / 2 % 2 * 2 - 1, 0.01 * z,
                          0.0005 * z + (z == 228 ? tesla : 0));
    }
    const ParticleRig rig(in_double + with_map(rows) + "swim = {max_path = 10, tolerance = 1e-6}",
                          GetParam());
    return -rig.swim("p", {0, 0, -0.3}, {0, 0, 1e11}).state.momentum.x / si::c0;
  };
  EXPECT_NEAR((kick_with(1e-3) - kick_with(0)) / 1e-5, 1, 1e-3);
}

TEST_P(Edges, ANarrowBumpWithLongTailsKicksInFull) {
  Worst kick;
  for (int i = 0; i < 20; ++i) {
    const ParticleRig rig(
        fmt::format(
            "applied_field = [{{B = [0, '1 / (1 + ((z - {}) / 0.001)^2)^1.5', 0]}}]\nswim.max_path = 40",
            7.25 + 0.37 * i),
        GetParam());
    kick.note(rig.swim("p", {}, {0, 0, 1e9}).state.momentum.x / (2e-3 * si::c0) + 1);
  }
  EXPECT_LT(kick.shown_as("kick"), 1e-4);
}

TEST_P(Edges, ATrackFeelsTheCornerOfAMapThatItClips) {
  const std::string cylinder = with_map("r_m,z_m,Br_T,Bz_T\n0,0,0,1\n0,1,0,1\n1,0,0,1\n1,1,0,1\n");
  for (const std::string& precision : precisions) {
    const ParticleRig round(precision + cylinder + "swim.max_path = 20", GetParam());
    const double chord = 2 * std::sqrt(1 - 0.999 * 0.999);
    EXPECT_NEAR(round.swim("p", {-10, 0.999, 0.5}, {1e12, 0, 0}).state.momentum.y / (chord * si::c0), -1,
                1e-2);
  }
  for (const std::string& precision : precisions) {
    const ParticleRig turned(
        precision + with_map(dipole_rows(), ", rotation = {axis = [0, 1, 0], angle = '45 deg'}") +
            "swim.max_path = 20",
        GetParam());
    const Point start{8 / std::sqrt(2) - 0.01, 0, -5};
    EXPECT_NEAR(turned.swim("p", start, {0, 0, 1e11}).state.momentum.x / (0.02 * 0.1 * si::c0), -1, 1e-2);
  }
}

TEST_P(Edges, ATrackMayRunAlongABorderOrASwitch) {
  for (const std::string& field :
       {with_map(dipole_rows(), ", offset = [0, 1, 0]"),
        std::string("applied_field = [{B = [0, 'y >= 0 && abs(z - 5) < 2 ? 0.1 : 0', 0]}]\n")}) {
    const Swimmer end = ParticleRig(field + "swim.max_path = 10", GetParam()).swim("p", {}, {0, 0, 1e9});
    EXPECT_NEAR(end.state.momentum.x / (0.4 * si::c0), -1, 1e-5);
    EXPECT_LT(end.tries, 100);
  }
  const ParticleRig slanted("applied_field = [{B = [0, 'abs(x - z) < 1e-6 ? 0 : 1', 0]}]\nswim.max_path = 10",
                            GetParam());
  EXPECT_LT(slanted.swim("p", {}, {1e9, 0, 1e9}).tries, 100);
}

TEST_P(Edges, AShortPulseKicksAParticleAtRest) {
  for (const std::string& precision : precisions) {
    for (const char* pulse : {"abs(t - 3.37e-7) < 5e-13", "exp(-pi * ((t - 3.37e-7) / 1e-12)^2)"}) {
      const ParticleRig rig(
          precision +
              fmt::format("applied_field = [{{E = [0, 0, '1e6 * ({})']}}]\nswim.end_time = 1e-6", pulse),
          GetParam());
      EXPECT_NEAR(rig.swim("p", {}, {}).state.momentum.z / (1e-6 * si::c0), 1, 1e-4) << precision << pulse;
    }
  }
}

TEST_P(Edges, AJumpInTheFieldKeepsATrappedParticlesEnergy) {
  for (const std::string& precision : precisions) {
    const ParticleRig rig(
        precision + "applied_field = [{E = [0, 0, 'z > 0.5 ? 1e6 : -1e6']}]\nswim.end_time = '100 ns'",
        GetParam());
    const Swimmer end = rig.swim("e-", {0.3, 0.2, 0.5001}, {});
    const double energy =
        kinetic_energy(end.state.momentum, end.mass) + 1e6 * std::abs(end.state.position.z - 0.5);
    fmt::print("{:.6f} eV after {} tries\n", energy, end.tries);
    EXPECT_EQ(end.status, SwimStatus::time_limit);
    EXPECT_NEAR(energy, 100, 0.1);
  }
}

TEST_P(Edges, OnlyATrackThatNeedsAMissingNodeIsRefused) {
  for (const std::string& precision : precisions) {
    for (const char* row : {"", "1,1,6,0,NaN,0\n"}) {
      for (const char* keys : {"", ", interpolation = 'cubic'"}) {
        const std::string start = precision + with_map(dipole_rows(row), keys);
        const ParticleRig rig(start + "swim.max_path = 10", GetParam());
        EXPECT_THAT(input_error_of([&] {
                      rig.swim("p", {0.5, 0.5, 0}, {0, 0, 1e9});
                    }),
                    AllOf(HasSubstr("map.csv"), HasSubstr("node at (1, 1, 6) m")));
        EXPECT_THAT(input_error_of([&] {
                      ParticleRig(start + "swim = {max_path = 10, step = 2}", GetParam())
                          .swim("p", {0.5, 0.5, 0}, {0, 0, 1e9});
                    }),
                    HasSubstr("node at (1, 1, 6) m"));
        EXPECT_EQ(rig.swim("n", {0.5, 0.5, 0}, {0, 0, 1e9}).status, SwimStatus::path_limit);
        EXPECT_NEAR(rig.swim("p", {0.5, 0, 0}, {0, 0, 1e9}).state.momentum.x / (0.4 * si::c0), -1, 1e-5);
        const ParticleRig short_of_it(start + "swim.inside.z = [0, 5]", GetParam());
        EXPECT_NEAR(short_of_it.swim("p", {0.5, 0.5, 0}, {0, 0, 1e9}).state.momentum.x / (0.2 * si::c0), -1,
                    1e-5);
      }
    }
  }
}

TEST_P(Edges, AMissingComponentIsZeroOnlyWhereSomethingSaysSo) {
  std::string rows = "x_m,y_m,z_m,Bx_T,By_T\n";
  for (int i = 0; i < 8; ++i) rows += fmt::format("{},{},{},1,2\n", i & 1, i >> 1 & 1, i >> 2);
  const auto field_of = [&](const std::string& content, const std::string& keys) {
    return sample(ParticleRig(with_map(content, keys), GetParam()).fields, {{0.5, 0, 0.5}})[0].B;
  };
  EXPECT_THAT(input_error_of([&] { field_of(rows, ""); }), HasSubstr("no column for Bz"));
  EXPECT_EQ(field_of(rows, ", columns = ['x', 'y', 'z', 'Bx', 'By']"), (Point{1, 2, 0}));
  const std::string flat = "x_m,z_m,Bz_T\n0,0,3\n0,1,3\n1,0,3\n1,1,3\n";
  EXPECT_EQ(field_of(flat, ", symmetry = 'planar'"), (Point{0, 0, 3}));
  EXPECT_THAT(input_error_of([&] { field_of(flat, ", symmetry = 'cylindrical'"); }),
              HasSubstr("no column for Bx"));
}

TEST_P(Edges, ByOfAMapInTheXZPlaneGoesRoundTheAxis) {
  const std::string rows = "x_m,z_m,Bx_T,By_T,Bz_T\n0,0,0,0,1\n0,1,0,0,1\n1,0,0,2,1\n1,1,0,2,1\n";
  for (const char* keys :
       {", symmetry = 'cylindrical'", ", symmetry = 'cylindrical', interpolation = 'cubic'"}) {
    const ParticleRig rig(with_map(rows, keys), GetParam());
    EXPECT_LT(norm(sample(rig.fields, {{0.3, 0.4, 0.5}})[0].B - Point{-0.8, 0.6, 1}), 1e-14);
  }
}

}  // namespace
}  // namespace curlew::test
