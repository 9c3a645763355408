// The program as a user starts it.
#include <nlohmann/json.hpp>

#include "support/environment.hpp"

namespace curlew::test {
namespace {

using testing::HasSubstr;

std::string example() { return source_folder() / "examples/box_mode.toml"; }

TEST(Program, RunsACaseAndSummarisesIt) {
  const ScratchFolder folder;
  const ProgramResult result =
      run_program(3, {"run", "--set", "monitor[0].position=[0, 0.5, 1]", example()}, folder);
  ASSERT_EQ(result.status, 0) << result.messages;
  EXPECT_EQ(result.output, "");
  EXPECT_THAT(result.messages, HasSubstr("192 outer faces"));
  EXPECT_THAT(result.messages, HasSubstr(" left\n"));

  const auto summary = nlohmann::json::parse(content_of(folder / "box_mode.out/summary.json"));
  EXPECT_EQ(summary["status"], "finished");
  EXPECT_EQ(summary["backend"], has_gpu() ? "cuda" : "cpu");
  EXPECT_EQ(summary["warnings"].size(), built_with_cuda && !has_gpu() ? 1U : 0U);
  EXPECT_EQ(summary["ranks"], 3);
  EXPECT_EQ(summary["tetrahedra"], 384);
  const double steps = summary["steps"];
  EXPECT_DOUBLE_EQ(steps * summary["time_step_s"].get<double>(), 1e-8);
  EXPECT_DOUBLE_EQ(summary["gdof_per_s"].get<double>() * summary["stepping_wall_s"].get<double>(),
                   6e-9 * 35 * 384 * summary["stages_per_step"].get<double>() * steps);
  EXPECT_EQ(occurrences(content_of(folder / "box_mode.out/fields.pvd"), "<DataSet"), 21);

  // The saved case runs again, and a shorter series leaves no stale frames.
  ASSERT_EQ(
      run_program(1, {"run", "box_mode.out/case.toml", "--out", "box_mode.out", "--set", "solver.steps=0"},
                  folder)
          .status,
      0);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder / "box_mode.out/fields_frames"), {}), 2);
  EXPECT_THAT(content_of(folder / "box_mode.out/case.toml"), HasSubstr("end_time"))
      << "the input is never overwritten";
}

TEST(Program, EndsAllRanksWithOneMessageOnBadInput) {
  const ScratchFolder folder;
  const std::string mesh = content_of(source_folder() / "meshes/layered_brick_41_binary.msh");
  const std::string cut = folder.write("cut.msh", mesh.substr(0, mesh.size() - 300));
  for (const auto& [assignment, complaint] : std::vector<std::pair<std::string, std::string>>{
           {"solver.oder=2", "Did you mean \"order\""},
           {"solver.end_time=3 mm", "not a unit for a time"},
           {"solver.end_time=10", "bare number is in seconds"},
           {"initial.E[2]=sin(pi*q)", "cannot use \"q\""},
           {"initial.E[2]=sqrt(2.9 - x - y - z)", "not finite"},  // on one rank alone
           {"boundary[0]={surfaces = ['top'], type = 'pmc'}", "\"zmax\" (6)"},
           {"monitor[0].position=[0.5, 0.5, 1.001]", "outside the mesh"},
           {"mesh.file=" + cut, "cut off"},
           {"mesh.file=absent.msh", "No such file"}}) {
    const ProgramResult result = run_program(3, {"run", example(), "--set", assignment}, folder);
    EXPECT_EQ(result.status, 2) << assignment;
    EXPECT_EQ(occurrences(result.messages, "error: "), 1) << result.messages;
    EXPECT_THAT(result.messages, HasSubstr(complaint));
    EXPECT_FALSE(fs::exists(folder / "box_mode.out"));
  }
}

TEST(Program, EndsWithStatusOneWhenTheFieldsOverflow) {
  const ScratchFolder folder;
  const ProgramResult result =
      run_program(3,
                  {"run", example(), "--set", "initial.E[2]=3e38", "--set", "solver.steps=1e8", "--set",
                   "monitor=[{type = 'energy', every = 1e-3}]"},
                  folder);
  EXPECT_EQ(result.status, 1);
  EXPECT_EQ(occurrences(result.messages, "stopped being finite in step 1 "), 1) << result.messages;
}

TEST(Program, ExplainsItsCommandLine) {
  const ScratchFolder folder;
  EXPECT_THAT(run_program(1, {"run", "--help"}, folder).output, HasSubstr("--set"));
  EXPECT_THAT(run_program(1, {"--version"}, folder).output, testing::StartsWith("curlew 0."));
  for (const std::vector<std::string>& arguments : {std::vector<std::string>{},
                                                    {"rnu"},
                                                    {"run"},
                                                    {"run", "absent.toml"},
                                                    {"run", "."},
                                                    {"bench", "--order", "9"}}) {
    const ProgramResult result = run_program(1, arguments, folder);
    EXPECT_EQ(result.status, 2) << result.messages;
    EXPECT_EQ(occurrences(result.messages, "\n"), 1) << result.messages;
  }
}

TEST(Program, ChecksACaseAsItWouldRun) {
  const ScratchFolder folder;
  const std::string text =
      "length_unit = 'km'\nsolver.end_time = '9 ns'\ninitial.E = [0, 0, 1]\nmesh.file = '" +
      (source_folder() / "meshes/layered_brick_41.msh").string() + "'\n";
  folder.write("brick.toml", text);
  const ProgramResult result = run_program(2, {"check", "brick.toml", "--json"}, folder);
  ASSERT_EQ(result.status, 0) << result.messages;
  EXPECT_FALSE(fs::exists(folder / "brick.out"));
  EXPECT_THAT(result.messages, HasSubstr("the mesh is 2 km across"));
  const auto report = nlohmann::json::parse(result.output);
  EXPECT_NEAR(report["volume"].get<double>(), 2, 1e-12);
  EXPECT_EQ(report["max_m"][0], 2000);
  EXPECT_EQ(report["regions"][1]["name"], "fused silica");
  EXPECT_EQ(report["surfaces"][1]["interior_faces"], 4);

  ASSERT_EQ(run_program(1, {"run", example(), "--out", "out"}, folder).status, 0);
  const auto summary = nlohmann::json::parse(content_of(folder / "out/summary.json"));
  EXPECT_THAT(run_program(1, {"check", example()}, folder).output,
              HasSubstr("steps: " + summary["steps"].dump() + ","));

  // Order 2, on cubes of 0.5 m with an index of 3, at a wavelength of 6 m in vacuum.
  folder.write("driven.toml", R"(
    mesh.box = { min = [0, 0, 0], max = [1, 1, 1], cells = [2, 2, 2] }
    solver = { order = 2, steps = 1 }
    material = [{ regions = "box", permittivity = 9 }]
    source = [{ type = "current", density = [0, 0, 1], band = [1e7, 49965409.67] }])");
  const auto driven =
      nlohmann::json::parse(run_program(1, {"check", "driven.toml", "--json"}, folder).output);
  EXPECT_NEAR(driven["points_per_wavelength"].get<double>(), 2 * 2 / (0.5 * std::sqrt(3)), 1e-8);
}

void expect_facts(const std::string& name, const nlohmann::json& facts, const ScratchFolder& folder) {
  const std::map<std::string, std::string> causes{
      {"nodal-dg_cubeK6.neu", "boundary set"},
      {"midg2_block2.neu", "2-D"},
      {"libparanumal_cubeTet.msh", "150 of the 300"},
      {"dgtd_3D_RCS_Fine.msh", "changes sign, or all but vanishes, in 10 "},
      {"petsc_hybrid_3d_cube.msh", "60 prisms"},
      {"petsc_surfacesphere_bin.msh", "no tetrahedra"},
      {"openparem_dipole.msh", "1/512"},
      {"sparselizard_bilayer.msh", "NOT JOINED"},
      {"vtk-data_quadraticTetra01.vtu", "changes sign"}};
  const ProgramResult result = run_program(1, {"check", *public_data() / "meshes" / name, "--json"}, folder);
  const std::string expected = facts["expect"];
  ASSERT_EQ(result.status, expected == "refuse" ? 2 : 0) << result.messages;
  EXPECT_THAT(result.messages, HasSubstr(causes.contains(name) ? causes.at(name) : ""));
  if (expected == "refuse") return;
  const auto report = nlohmann::json::parse(result.output);
  EXPECT_EQ(report["warnings"].size(), expected == "open" ? 0U : 1U);
  EXPECT_EQ(report["tetrahedra"], facts["tetrahedra"]);
  EXPECT_EQ(report["exterior_faces"], facts["exterior_faces"]);
  EXPECT_NEAR(report["volume"].get<double>() / facts["volume"].get<double>(), 1, 1e-12);
}

TEST(Program, ChecksPublicMeshes) {
  if (!public_data()) GTEST_SKIP() << "CURLEW_TEST_DATA is not set";
  const ScratchFolder folder;
  const auto facts = nlohmann::json::parse(content_of(*public_data() / "meshes/facts.json"));
  for (const auto& entry : facts.items()) {
    SCOPED_TRACE(entry.key());
    expect_facts(entry.key(), entry.value(), folder);
  }
}

TEST(Program, SamplesAMapAndBenchmarksSwims) {
  const ScratchFolder folder;
  folder.write("map.csv", "r_cm,z_cm,Br_T,Bz_T\n0,0,0,1\n0,2,0,3\n1,0,4,1\n1,2,4,3\n");
  const ProgramResult check = run_program(1, {"check", "map.csv", "--at", "0.5,1", "--json"}, folder);
  ASSERT_EQ(check.status, 0) << check.messages;
  EXPECT_EQ(nlohmann::json::parse(check.output)["samples"][0]["values"], nlohmann::json({2, 2}));

  const ProgramResult bench = run_program(1, {"bench", "--parts", "swim", "--precision", "single"}, folder);
  ASSERT_EQ(bench.status, 0) << bench.messages;
  EXPECT_THAT(bench.output, HasSubstr("swim      single"));
}

TEST(Program, BenchmarksTheTransportsAndTheScaling) {
  const ScratchFolder folder;
  const std::vector<std::string> arguments{"bench", "--parts",   "scaling", "--order",
                                           "1",     "--backend", "cpu",     "--json"};
  EXPECT_THAT(run_program(1, arguments, folder).messages, HasSubstr("needs several ranks"));
  const ProgramResult result = run_program(3, arguments, folder);
  ASSERT_EQ(result.status, 0) << result.messages;
  const auto report = nlohmann::json::parse(result.output)["scaling"];
  ASSERT_EQ(report["exchanges"].size(), 6U);
  EXPECT_EQ(report["exchanges"][0]["transport"], "peer");
  ASSERT_EQ(report["weak"].size(), 3U);
  EXPECT_EQ(report["weak"][2]["ranks"], 3);
  EXPECT_GT(report["weak"][2]["tetrahedra"], report["weak"][0]["tetrahedra"]);
  EXPECT_EQ(report["strong"][2]["tetrahedra"], report["strong"][0]["tetrahedra"]);
  EXPECT_EQ(report["strong"][0]["efficiency"], 1);
}

TEST(Program, BenchmarksAMeshFile) {
  const ScratchFolder folder;
  const ProgramResult result = run_program(2,
                                           {"bench", "--order", "1,2", "--precision", "double",
                                            source_folder() / "meshes/layered_brick_22.msh", "--json"},
                                           folder);
  ASSERT_EQ(result.status, 0) << result.messages;
  const auto report = nlohmann::json::parse(result.output);
  ASSERT_EQ(report["maxwell"].size(), 4U);
  const nlohmann::json& first = report["maxwell"][0];
  EXPECT_EQ(first["tetrahedra"], 48);
  EXPECT_EQ(first["timelines"].size(), 2U);
  const double floor_rate = 1e-9 * report["copy_bytes_per_s"].get<double>() * 24 / (4 * 24 * 8 + 9 * 8 + 16);
  EXPECT_NEAR(first["gdof_per_s"].get<double>() / first["share_of_floor"].get<double>() / floor_rate, 1,
              1e-12);
}

}  // namespace
}  // namespace curlew::test
