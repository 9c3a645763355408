// A constant loss turns the energy that a track has lost into the length of its path in each material.
#include <fmt/format.h>

#include <random>

#include "support/environment.hpp"
#include "support/meshes.hpp"
#include "support/particles.hpp"
#include "support/sample.hpp"
#include "support/worst.hpp"

namespace curlew::test {
namespace {

using testing::HasSubstr;

class MaterialLayouts : public OnEachBackend {
 protected:
  double between(double low, double high) { return std::uniform_real_distribution(low, high)(random); }
  Point any_point(double size) { return {between(-size, size), between(-size, size), between(-size, size)}; }

  static double loss_of(const ParticleRig& rig, const Point& from, const Point& momentum) {
    const Swimmer end = rig.swim("mu+", from, momentum);
    return kinetic_energy(momentum, end.mass) - kinetic_energy(end.state.momentum, end.mass);
  }

  std::mt19937 random{1};
  ScratchFolder folder{Communicator::self()};
};
CURLEW_ON_EACH_BACKEND(MaterialLayouts);

/// The loss along a line, from the points at which it meets any surface.
double loss_along(const SwimSettings& swim, const Point& from, const Point& heading) {
  std::vector<double> cuts{0, swim.max_path};
  for (const MatterSettings& material : swim.materials) {
    for (int axis = 0; axis < 3; ++axis) {
      for (const Point& corner : {material.inside.box.min, material.inside.box.max}) {
        cuts.push_back((corner[axis] - from[axis]) / heading[axis]);
      }
    }
    const double a = heading.x * heading.x + heading.y * heading.y,
                 b = (from.x * heading.x + from.y * heading.y) / a;
    for (const double radius : {material.inside.inner_radius, material.inside.radius}) {
      const double root = std::sqrt(b * b - (from.x * from.x + from.y * from.y - radius * radius) / a);
      cuts.insert(cuts.end(), {-b - root, -b + root});
    }
  }
  std::erase_if(cuts, [&](double cut) { return !(cut >= 0 && cut <= swim.max_path); });
  std::ranges::sort(cuts);
  double sum = 0;
  for (std::size_t i = 1; i < cuts.size(); ++i) {
    const Point at = from + (cuts[i - 1] + cuts[i]) / 2 * heading;
    double loss = 0;
    for (const auto& [inside, regions, energy_loss, radiation_length] : swim.materials) {
      const double r = std::hypot(at.x, at.y);
      if (inside.box.contains(at) && r >= inside.inner_radius && r <= inside.radius) {
        loss = std::get<double>(energy_loss);
      }
    }
    sum += loss * (cuts[i] - cuts[i - 1]);
  }
  return sum;
}

TEST_P(MaterialLayouts, OfRandomThinAndThickVolumesAreNeverSteppedOver) {
  Worst worst;
  int crossing = 0;
  for (int trial = 0; trial < 40; ++trial) {
    std::string text = fmt::format("{}[swim]\nmax_path = 3\n{}\n", trial % 2 == 0 ? in_double : "",
                                   trial % 3 == 0 ? "step = 0.125" : "");
    for (int volume = 0; volume < 5; ++volume) {
      const double thickness = std::pow(10, between(-7, 0)), low = between(0.05, 0.8);
      const std::string thin = fmt::format("[{}, {}]", low, low + thickness);
      text += fmt::format("[[swim.material]]\nenergy_loss = {}\ninside = {{ {} = {}, y = [{}, {}] }}\n",
                          1e7 / thickness, std::array{"radius", "x", "z"}[random() % 3], thin,
                          between(-1, -0.2), between(0.2, 1));
    }
    const ParticleRig rig(text, GetParam());
    for (int track = 0; track < 20; ++track) {
      const Point from = any_point(0.5), aim = any_point(1), heading = 1 / norm(aim) * aim;
      const double exact = loss_along(rig.settings.swim, from, heading);
      crossing += exact > 0 ? 1 : 0;
      if (exact < 9e8) worst.note((loss_of(rig, from, 2e9 * heading) - exact) / std::max(exact, 1e7));
    }
  }
  EXPECT_GT(crossing, 400);
  EXPECT_LT(worst.shown_as("losses"), 1e-3);
}

TEST_P(MaterialLayouts, HoldForAHelixThatOnlyGrazesAShell) {
  // A circle through the axis, of diameter 1, lies beyond a radius r along an arc of 2 acos(r).
  for (const double radius : {0.3, 0.99, 0.9995}) {
    const ParticleRig rig(
        in_double + fmt::format("applied_field = [{{ B = [0, 0, 1] }}]\nswim.max_path = {}\n"
                                "swim.material = [{{ inside.radius = [{}, 2], energy_loss = 0.1 }}]",
                                5 * two_pi / 2, radius),
        GetParam());
    const ParticleRig vacuum(
        in_double + fmt::format("applied_field = [{{ B = [0, 0, 1] }}]\nswim.max_path = {}\n"
                                "swim.material = [{{ inside.radius = [{}, 2], energy_loss = 0 }}]",
                                5 * two_pi / 2, radius),
        GetParam());
    const Point momentum{si::c0 / 2, 0, 0};
    EXPECT_NEAR((loss_of(rig, {}, momentum) - loss_of(vacuum, {}, momentum)) / std::acos(radius), 1, 2e-3)
        << radius;
  }
}

TEST_P(MaterialLayouts, TakeTracksThatStartOnAFaceOrRunAlongOne) {
  const ParticleRig rig(
      "swim = { max_path = 2, material = [{ inside = { x = [0, 1], z = [0, 1] }, energy_loss = 1e8 }] }",
      GetParam());
  EXPECT_NEAR(loss_of(rig, {0.5, 0, 0}, {0, 0, 1e9}), 1e8, 1e4);
  EXPECT_NEAR(loss_of(rig, {0.5, 0, 0}, {0, 0, -1e9}), 0, 1e4);
  EXPECT_NEAR(loss_of(rig, {0.5, 0, 1}, {0, 0, -1e9}), 1e8, 1e4);
  EXPECT_NEAR(loss_of(rig, {0, 0, -0.5}, {0, 0, 1e9}), 1e8, 1e4);
}

TEST_P(MaterialLayouts, OfAMeshsRegionsAreThoseOfTheSameVolumes) {
  // The first layer of cells is 2 µm thick.
  const TestBox box{.cells = {5, 3, 3}, .region = [](const Point& at) {
                      return at.x < 0.2 ? 1 : at.x < 0.6 ? 2 : 3;
                    }};
  folder.write("box.msh", as_msh(box(), [](const Point& at) {
                 return Point{at.x < 0.3 ? 1e-5 * at.x : at.x, at.y, at.z};
               }));
  const std::string field = "applied_field = [{ B = [1, 2, 3] }]\nswim.max_path = 2\n";
  const ParticleRig meshed(
      field +
          "swim.mesh = 'box.msh'\n"
          "swim.material = [{ regions = 1, energy_loss = 1e13 }, { regions = 3, energy_loss = 1e8 }]",
      GetParam(), folder / "case.toml");
  const ParticleRig plain(field + R"(swim.material = [
      { inside = { x = [0, 2e-6], y = [0, 1], z = [0, 1] }, energy_loss = 1e13 },
      { inside = { x = [0.6, 1], y = [0, 1], z = [0, 1] }, energy_loss = 1e8 }])",
                          GetParam());
  Worst worst;
  double all = 0;
  for (int track = 0; track < 300; ++track) {
    // Some start on a node, and along an edge.
    const Point from =
        track < 3 ? Point{-0.1 * track, 1.0 / 3, 1.0 / 3} : Point{0.5, 0.5, 0.5} + any_point(0.8);
    const Point aim = track < 3 ? Point{1, 0, 0} : Point{0.2, 0.5, 0.5} + any_point(0.4) - from;
    const double expected = loss_of(plain, from, 1e9 / norm(aim) * aim);
    worst.note((loss_of(meshed, from, 1e9 / norm(aim) * aim) - expected) / std::max(expected, 2e7));
    all += expected;
  }
  EXPECT_GT(all / 300, 1e7);
  EXPECT_LT(worst.shown_as("losses"), 1e-3);
}

TEST_P(MaterialLayouts, FollowACurvedMesh) {
  folder.write("ball.msh", as_msh(curved_ball(3, 2), std::identity{}));
  const ParticleRig rig("swim = { mesh = 'ball.msh', material = [{ regions = 0, energy_loss = 1e8 }] }",
                        GetParam(), folder / "case.toml");
  Sample radii;
  for (int track = 0; track < 200; ++track) {
    const Point aim = any_point(1);
    radii.add(loss_of(rig, {}, 1e9 / norm(aim) * aim) / 1e8);
  }
  EXPECT_NEAR(radii.mean(), 1, 4e-3);  // Straight elements would give 0.95.
}

TEST_P(MaterialLayouts, EndTheTracksIfNothingElseDoes) {
  const ParticleRig rig("swim.material = [{ name = 'water', inside = { radius = 0.1, z = [0.5, 0.6] } }]",
                        GetParam());
  EXPECT_EQ(rig.swim("p", {}, {0, 0, 2e8}).status, SwimStatus::stopped);
  for (const char* species : {"p", "gamma"}) {
    const Swimmer through = rig.swim(species, {}, {0, 0, 2e9});
    EXPECT_EQ(through.status, SwimStatus::left_volume);
    EXPECT_NEAR(through.state.position.z, 0.6, 1e-5);
  }
  for (const Point& beside : {Point{0, 0, -2e9}, Point{1e9, 0, 2e9}}) {
    EXPECT_EQ(rig.swim("p", {}, beside).status, SwimStatus::left_volume);
  }
  const ParticleRig collimator(
      "swim.material = [{ name = 'lead', inside.z = [1, 2] }, { name = 'vacuum', inside.radius = 0.1 }]",
      GetParam());
  EXPECT_EQ(collimator.swim("p", {}, {0, 0, 2e8}).status, SwimStatus::left_volume);
}

TEST(MaterialKeys, AreRefusedWithAReason) {
  const auto refusal = [](const std::string& material, const std::string& more = "swim.max_path = 1") {
    return input_error_of([&] {
      ParticleRig(
          fmt::format("particles = [{{ species = 'e-', position = [0, 0, 0], momentum = [0, 0, 1e9] }}]\n"
                      "swim.material = [{{ {} }}]\n{}",
                      material, more),
          Backend::cpu)
          .swim("e-", {}, {0, 0, 1e9});
    });
  };
  EXPECT_EQ(refusal("name = 'lead'"), "(no error)");
  EXPECT_THAT(refusal("name = 'aluminum'"), HasSubstr("aluminium"));
  EXPECT_THAT(refusal("inside.radius = 1"), HasSubstr("say what the material is"));
  EXPECT_THAT(refusal("name = 'air', inside.radius = [2, 1]"), HasSubstr("the lesser first"));
  EXPECT_THAT(refusal("name = 'air', regions = 1"), HasSubstr("regions need a mesh"));
  EXPECT_THAT(refusal("radiation_length = 1, density = 1"), HasSubstr("\"name\""));
  EXPECT_THAT(refusal("energy_loss = { z_over_a = 0.5, excitation_energy = 80, density = 1000 }"),
              HasSubstr("radiation_length"));
  EXPECT_THAT(refusal("radiation_length = 1", ""), HasSubstr("nothing ends these tracks"));
  EXPECT_THAT(refusal("name = 'air'", "applied_field = [{ B = [0, 0, 1] }]"),
              HasSubstr("nothing ends these tracks"));
}

}  // namespace
}  // namespace curlew::test
