// Open problems give one answer, however they are run.
#include "support/guides.hpp"
#include "support/rig.hpp"

namespace curlew::test {
namespace {

using OpenRuns = OnEachBackend;
CURLEW_ON_EACH_BACKEND(OpenRuns);

std::vector<double> entries_of(const Network& network) {
  std::vector<double> values;
  for (const auto* entry : {&network.s11, &network.s21, &network.s12, &network.s22}) {
    for (const Complex own : *entry) values.insert(values.end(), {own.real(), own.imag()});
  }
  return values;
}

TEST_P(OpenRuns, GiveTheSameSParameters) {
  const auto entries = [](const Model& model, Backend backend, int ranks,
                          std::vector<std::string> overrides) {
    overrides.insert(overrides.end(),
                     {"solver.order=2", "solver.precision=double", "material[1].conductivity=0.05"});
    return entries_of(Outcome(model, plug_case, backend, overrides, ranks).network("plug.s2p"));
  };
  const std::vector<double> plain = entries(plugged_guide(), Backend::cpu, 1, {});
  ASSERT_EQ(plain.size(), 8 * 43);
  EXPECT_LT(relative_difference(plain, entries(plugged_guide(), GetParam(), 7, {})), 1e-9);
  EXPECT_LT(
      relative_difference(plain, entries({plugged_guide(), 1e-3}, GetParam(), 2,
                                         {"solver.pipeline=split", "length_unit=m",
                                          "port[0].reference_offset=5e-3", "port[1].reference_offset=5e-3"})),
      1e-9);
}

using OpenModels = WithModels<OnEachBackend>;
CURLEW_ON_EACH_BACKEND(OpenModels);

TEST_P(OpenModels, GiveTheSameCrossSectionsAndPatterns) {
  const auto results = [](Backend backend, int ranks, const std::string& pipeline,
                          const std::string& stepping = "global") {
    const Outcome run("coarse_quarter", R"(
      solver = { order = 1, precision = "double", end_time = "150 ns" }
      material = [{ regions = "sphere", permittivity = 3, conductivity = 1e-3 }, { regions = "air" }, { regions = "absorber", pml = true }]
      boundary = [{ surfaces = "cut_y", type = "pmc" }]
      source = [{ type = "plane_wave", surface = "huygens", direction = [0, 0, 1], polarization = [1, 0, 0], band = [2e7, 1.2e8] }]
      monitor = [{ type = "cross_sections", surface = "huygens", frequencies = 7 },
                 { type = "far_field", surface = "huygens", frequencies = 2, step = "15 deg" }])",
                      backend, {"solver.pipeline=" + pipeline, "solver.stepping=" + stepping}, ranks);
    std::vector<double> values = run.table("far_field")["rcs_m2"];
    for (const auto& [name, column] : run.table("cross_sections")) {
      if (name.ends_with("m2")) values.insert(values.end(), column.begin(), column.end());
    }
    return values;
  };
  const std::vector<double> plain = results(Backend::cpu, 1, "fused");
  ASSERT_GT(plain.size(), 100);
  EXPECT_LT(relative_difference(plain, results(GetParam(), 5, "fused")), 1e-9);
  EXPECT_LT(relative_difference(plain, results(GetParam(), 2, "split")), 1e-9);

  // A GPU's launches cost more, so it takes other levels than the CPU.
  const std::vector<double> local = results(GetParam(), 1, "fused", "local");
  EXPECT_THAT(relative_difference(plain, local), testing::AllOf(testing::Gt(0), testing::Lt(1e-3)));
  EXPECT_LT(relative_difference(local, results(GetParam(), 5, "fused", "local")), 1e-9);
  EXPECT_LT(relative_difference(local, results(GetParam(), 2, "split", "local")), 1e-9);
}

}  // namespace
}  // namespace curlew::test
