// Absorbing layers: what they reflect, that they stay quiet, and the shapes that they take.
#include <fmt/format.h>

#include "mesh/topology/bend.hpp"
#include "signal/band_filter.hpp"
#include "signal/waveform.hpp"
#include "support/guides.hpp"
#include "support/stripline.hpp"
#include "support/worst.hpp"

namespace curlew::test {
namespace {

using testing::HasSubstr;

/// A guide that ends in a layer, so that S11 is the layer's reflection.
constexpr const char* terminated = R"(
  length_unit = "mm"
  material = [{ regions = 1 }, { regions = 2, pml = true }]
  port = [{ type = "waveguide", surface = "zmin" }]
  monitor = [{ type = "s_parameters", name = "end", band = ["4 GHz", "12 GHz"], frequencies = 21 }])";

constexpr const char* between_plates = R"(boundary=[{surfaces = ["xmin", "xmax"], type = "pmc"}])";

double reflection_in_decibels(const Outcome& run) {
  const Network network = run.network("end.s1p");
  EXPECT_EQ(network.s11.size(), 21);
  Worst reflection;
  for (const Complex own : network.s11) reflection.note(std::abs(own));
  return decibels(reflection.shown_as("reflection"));
}

Mesh narrow_guide() { return guide(5, 5, {5, 20}, {1, 1, 5}); }

using Pmls = OnEachBackend;
CURLEW_ON_EACH_BACKEND(Pmls);

TEST_P(Pmls, ReflectLittleHeadOn) {
  EXPECT_LT(reflection_in_decibels({narrow_guide(), terminated, GetParam(), {between_plates}}), -60);
}

TEST_P(Pmls, ReflectLittleAtSixtyDegrees) {
  // The lowest mode is two plane waves, and the sine of their angle is the cutoff over the frequency.
  const double at_sixty = si::c0 / (2e-3 * wr90_width) / std::sin(two_pi / 6);
  const Outcome run(guide(wr90_width, 5, {5, 20}, {4, 1, 5}), terminated, GetParam(),
                    {fmt::format("monitor[0].band=[{}, 12e9]", at_sixty)});
  EXPECT_LT(reflection_in_decibels(run), -40);
}

TEST_P(Pmls, HoldADispersiveMedium) {
  const std::string medium =
      R"(permittivity = 2, conductivity = 0.02, poles = [{type = "debye", strength = 1, relaxation_time = 2e-11}])";
  const Outcome run(
      narrow_guide(), terminated, GetParam(),
      {between_plates, "solver.order=4",
       fmt::format("material=[{{regions = 1, {0}}}, {{regions = 2, pml = true, {0}}}]", medium)});
  EXPECT_LT(reflection_in_decibels(run), -60);
}

TEST_P(Pmls, MayBeTurned) {
  const Mesh turned = bent(narrow_guide(), 1, [](const Point& at) {
    return (1.0 / 3) * (Tensor{{2, -1, 2}, {2, 2, -1}, {-1, 2, 2}} * at);
  });
  EXPECT_LT(reflection_in_decibels({turned, terminated, GetParam(), {between_plates}}), -60);
}

TEST_P(Pmls, MayHoldCurvedElements) {
  const Mesh curved = bent(narrow_guide(), 2, [](const Point& at) {
    return at + Point{0, 0, at.z > 5 ? 0.02 * at.x * (5 - at.x) * (at.z - 5) * (25 - at.z) / 20 : 0};
  });
  EXPECT_LT(reflection_in_decibels({curved, terminated, GetParam(), {between_plates, "solver.order=4"}}),
            -60);
}

constexpr const char* uneven_media =
    R"(material = [{ regions = "air" }, { regions = "absorber", pml = true }])";
constexpr const char* strip_media = R"(
  material = [{ regions = "air" }, { regions = "slab", permittivity = 4.4 }, { regions = "absorber", pml = true },
              { regions = "absorbing_slab", permittivity = 4.4, pml = true }]
  boundary = [{ surfaces = "strip", type = "pec" }])";

/// The most energy from the fifth pulse length on, over the peak.
double late_energy(const Model& model, const std::string& media, Backend backend, int order,
                   int pulse_lengths, Band band = {2e9, 10e9}) {
  const double pulse = Pulse{band}.duration();
  const Outcome run(model,
                    fmt::format(R"(
    length_unit = "mm"
    solver = {{ order = {}, end_time = {} }}
    source = [{{ type = "dipole", position = [3, 1, 2], direction = [1, 2, 3], band = [{}, {}] }}]
    monitor = [{{ type = "energy", every = {} }}]
    {})",
                                order, pulse_lengths * pulse, band.low, band.high, pulse / 20, media),
                    backend);
  const std::vector<double> joules = run.table("energy")["field_J"];
  const double peak = largest_of(joules);
  Worst late;
  for (std::size_t i = 100; i < joules.size(); ++i) late.note(joules[i] / peak);
  EXPECT_GT(joules.size(), 100);
  return late.shown_as(fmt::format("late energy at order {}", order));
}

using QuietPmls = WithModels<OnEachBackend>;
CURLEW_ON_EACH_BACKEND(QuietPmls);

TEST_P(QuietPmls, OfUnequalThickness) {
  EXPECT_LT(late_energy("coarse_uneven", uneven_media, GetParam(), 2, 20), 1e-6);
}
TEST_P(QuietPmls, AroundAStripOnASlab) {
  EXPECT_LT(late_energy("coarse_strip", strip_media, GetParam(), 2, 15), 1e-6);
}

using Strips = WithModels<testing::Test>;

TEST_F(Strips, ThatAreOneElementWideArePointedOutIfTheyAreNotCorrected) {
  const auto warnings_with = [](const std::string& key) {
    return Outcome("strip", strip_media, Backend::cpu, {"solver.steps=0", "solver.order=1", key}).warnings();
  };
  const auto has_it = testing::Contains(HasSubstr("about one element wide"));
  EXPECT_THAT(warnings_with("solver.edge_correction=false"), has_it);
  EXPECT_THAT(warnings_with("solver.edge_correction=true"), testing::Not(has_it));
}

TEST(CorrectedNeedles, ArePointedOut) {
  const auto warnings_at = [](double width) {
    const std::string text = R"(
      solver = { steps = 0, order = 1 }
      material = [{ regions = [1, 2] }]
      boundary = [{ surfaces = 10, type = "pec" }])";
    return Outcome(Stripline{.width = width}(), text, Backend::cpu).warnings();
  };
  const auto has_it = testing::Contains(HasSubstr("less than half as wide"));
  EXPECT_THAT(warnings_at(1), has_it);
  EXPECT_THAT(warnings_at(3), testing::Not(has_it));
}

using LongPmls = WithModels<OnGpu>;

TEST_F(LongPmls, StayQuiet) {
  for (const Band band : {Band{2e9, 10e9}, Band{0, 10e9}}) {
    EXPECT_LT(late_energy("uneven", uneven_media, Backend::cuda, 3, 55, band), 1e-6);
    EXPECT_LT(late_energy("strip", strip_media, Backend::cuda, 3, 55, band), 1e-6);
  }
}

TEST(PmlShapes, ThatCannotServeAreRefused) {
  const auto refusal = [](const std::function<bool(const Point&)>& is_pml) {
    const Mesh mesh =
        TestBox{.cells = {4, 4, 4}, .region = [&](const Point& at) { return is_pml(at) ? 2 : 1; }}();
    return refusal_of(mesh, "solver.steps = 1\nmaterial = [{ regions = 1 }, { regions = 2, pml = true }]");
  };
  EXPECT_THAT(refusal([](const Point& at) { return at.x > at.y && at.x > 0.5; }),
              HasSubstr("curved or slanted"));
  EXPECT_THAT(refusal([](const Point& at) { return at.x > 0.5 && at.y > 0.5; }),
              HasSubstr("another region lies beside it"));
  EXPECT_THAT(refusal([](const Point& at) { return at.x > 0.25 && at.x < 0.5; }),
              HasSubstr("this cannot be a PML"));
  EXPECT_EQ(refusal([](const Point& at) { return at.x > 0.5 || at.y < 0.25; }), "(no error)");
}

}  // namespace
}  // namespace curlew::test
