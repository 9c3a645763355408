// Whole swims and fits, from file to file.
#include <fmt/format.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkXMLPolyDataReader.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "fit/model_chamber.hpp"
#include "results/result_table.hpp"
#include "results/summary_file.hpp"
#include "support/environment.hpp"
#include "support/runs.hpp"

namespace curlew::test {
namespace {

using testing::HasSubstr;

constexpr std::string_view beam_case = R"(
    length_unit = "cm"
    applied_field = [{ B = [0, 0, 1] }]
    swim = { inside = { radius = 50, z = [-10, 200] }, max_path = "5 m" }
    [[particles]]
    name = "beam"
    species = "mu+"
    position = [1, 0, 0]
    momentum = [0, 0, "300 MeV/c"]
    count = 2000
    position_spread = [0.2, 0, 0]
    momentum_spread = ["50 MeV", "50 MeV", 0]
    trajectories = true)";

using ParticleRuns = OnEachBackend;
CURLEW_ON_EACH_BACKEND(ParticleRuns);

TEST_P(ParticleRuns, AreTheSameOnAnyRanksAndFeedEachOther) {
  const ScratchFolder folder;
  const fs::path file = folder.write("case.toml", std::string(beam_case));
  const std::string backend = backend_override(GetParam());
  run_on(1, {file, folder / "one", {backend}});
  run_on(5, {file, folder / "five", {backend}});
  run_on(1, {file, folder / "seeded", {backend, "seed=1"}});
  EXPECT_TRUE(content_of(folder / "one/beam.csv") == content_of(folder / "five/beam.csv"));
  EXPECT_TRUE(content_of(folder / "one/beam.vtp") == content_of(folder / "five/beam.vtp"));
  EXPECT_FALSE(content_of(folder / "one/beam.csv") == content_of(folder / "seeded/beam.csv"));

  Columns ends = read_csv(folder / "one/beam.csv");
  const vtkNew<vtkXMLPolyDataReader> reader;
  reader->SetFileName((folder / "five/beam.vtp").c_str());
  reader->Update();
  vtkPolyData& lines = *reader->GetOutput();
  ASSERT_EQ(lines.GetNumberOfLines(), 2000);
  double variance = 0;
  const vtkNew<vtkIdList> points;
  for (int id = 0; id < 2000; ++id) {
    lines.GetCellPoints(id, points);
    const vtkIdType last = points->GetId(points->GetNumberOfIds() - 1);
    variance += std::pow(lines.GetPoint(points->GetId(0))[0] - 0.01, 2) / 2000;
    EXPECT_EQ(lines.GetPoint(last)[1], ends["y_m"][id]);
    EXPECT_EQ(lines.GetPointData()->GetArray("path_m")->GetComponent(last, 0), ends["path_m"][id]);
    EXPECT_EQ(lines.GetPointData()->GetArray("B_T")->GetComponent(last - 1, 2), 1);
  }
  EXPECT_NEAR(std::sqrt(variance), 0.002, 1e-4);

  // In two legs, they end where they do in one.
  run_on(2, {file, folder / "leg", {backend, "swim.max_path=30"}});
  run_on(7, {file, folder / "legs", {backend, "particles[0].file=leg/beam.csv"}});
  Columns again = read_csv(folder / "legs/beam.csv");
  EXPECT_EQ(again["id"], ends["id"]);
  EXPECT_THAT(again["path_m"], testing::Pointwise(testing::DoubleNear(1e-4), ends["path_m"]));
}

TEST_P(ParticleRuns, CrossThePublicSolenoidAsAnotherIntegratorDoes) {
  if (!public_data()) GTEST_SKIP() << "CURLEW_TEST_DATA is not set";
  const ScratchFolder folder;
  folder.write("pions.csv",
               "x_cm,y_cm,z_cm,px_GeV,py_GeV,pz_GeV\n0,0,65,0.15,0.02,1\n0,0,65,0.6,-0.3,0.8\n0,0,65,0,0,3");
  const fs::path file =
      folder.write("case.toml", fmt::format(R"(
    length_unit = "cm"
    particles = [{{ species = "pi+", file = "pions.csv" }}]
    swim.inside = {{ radius = 58, z = [17, 390] }}
    [[applied_field]]
    file = '{}'
    columns = ["x", "y", "z", "Bx", "By", "Bz"]
    coordinate_unit = "in"
    field_unit = "T"
    symmetry = "cylindrical"
    offset = [0, 0, "-26 in"])",
                                            (*public_data() / "maps/solenoid_1500").string()));
  run_on(2, {file, folder / "out", {backend_override(GetParam())}});
  Columns ends = read_csv(folder / "out/particles.csv");
  for (const auto& [name, exact] : Columns{{"x_m", {0.181862, 0.568154, 0}},
                                           {"y_m", {0.365387, -0.116623, 0}},
                                           {"z_m", {3.9, 1.349379, 3.9}},
                                           {"path_m", {3.284931, 0.913153, 3.25}}}) {
    EXPECT_THAT(ends[name], testing::Pointwise(testing::DoubleNear(1e-5), exact)) << name;
  }
}

TEST_P(ParticleRuns, ScatterAlikeOnAnyRanksInEitherFormatAndAfterAStop) {
  const ScratchFolder folder;
  const fs::path file = folder.write("case.toml", std::string(beam_case));
  const std::vector<std::string> usual{backend_override(GetParam()), "particles[0].count=300",
                                       "swim.material=[{name = 'water', inside.z = [20, 30]}]"};
  const auto with = [&](const std::vector<std::string>& more) {
    std::vector<std::string> all = usual;
    all.insert(all.end(), more.begin(), more.end());
    return all;
  };
  run_on(1, {file, folder / "text", usual});
  run_on(3, {file, folder / "binary", with({"particles[0].format=hdf5", "checkpoint.wall_time_limit=1e-9"}),
             true});
  EXPECT_THAT(content_of(folder / "binary/summary.json"), HasSubstr("stopped"));
  run_on(5, {file, folder / "binary", with({"particles[0].format=hdf5"}), true});
  EXPECT_TRUE(content_of(folder / "text/beam.vtp") == content_of(folder / "binary/beam.vtp"));

  // The results of a binary table are binary too.
  run_on(2,
         {file, folder / "from_text", with({"particles[0].file=text/beam.csv", "swim.inside.z=[-10, 300]"})});
  run_on(7, {file, folder / "from_binary",
             with({"particles[0].file=binary/beam.hdf5", "swim.inside.z=[-10, 300]"})});
  EXPECT_TRUE(fs::exists(folder / "from_binary/beam.hdf5"));
  for (const auto& [first, second] : {std::pair{"text", "binary"}, {"from_text", "from_binary"}}) {
    const ResultTable text(folder / first, "beam"), binary(folder / second, "beam");
    ASSERT_EQ(text.names(), binary.names());
    for (const std::string& name : text.names()) {
      EXPECT_TRUE(text.read_text(name) == binary.read_text(name)) << name;
    }
    EXPECT_EQ(text.read_text("id").size(), 300);
  }
}

/// The files of a fit, with the hits of all tracks mixed.
fs::path write_fit(const ScratchFolder& folder) {
  const FitInput input =
      model_chamber(40, *find_species("pi"), 3e8, 1e9, {.uniform = {{}, {0, 0, 2}}}, {}).input;
  std::string wires = "wire,x0_m,y0_m,z0_m,x1_m,y1_m,z1_m\n";
  for (std::size_t i = 0; i < input.sensors.size(); ++i) {
    const Point a = input.sensors[i].point;
    const Point b = a + input.sensors[i].direction;
    wires += fmt::format("{},{},{},{},{},{},{}\n", 7 * i, a.x, a.y, a.z, b.x, b.y, b.z);
  }
  std::string guesses = "track,charge,x_m,y_m,z_m,px_eV,py_eV,pz_eV\n99,1,0,0,0,1,0,0\n";
  std::string hits = "sigma_um,distance_mm,wire,track\n";
  for (int i = 0; i < 28 * 40; ++i) {
    const Guess& guess = input.guesses[i % 40];
    const auto& [x, p] = std::pair(guess.position, guess.momentum);
    if (i < 40) {
      guesses += fmt::format("{},{},{},{},{},{},{},{}\n", i, guess.charge, x.x, x.y, x.z, p.x, p.y, p.z);
    }
    if (i / 40 >= guess.hit_count) continue;
    const Hit& hit = input.hits[guess.first_hit + i / 40];
    hits += fmt::format("150,{},{},{}\n", 1e3 * hit.distance, 7 * hit.sensor, i % 40);
  }
  folder.write("wires.csv", wires);
  folder.write("guesses.csv", guesses);
  folder.write("hits.csv", hits);
  return folder.write("fit.toml", R"(applied_field = [{ B = [0, 0, 2] }]
      fit = { wires = "wires.csv", hits = "hits.csv", guesses = "guesses.csv", hypotheses = ["pi", "p"] })");
}

TEST_P(ParticleRuns, FitOnAnyRanksAndAgainFromTheirResult) {
  const ScratchFolder folder;
  const fs::path file = write_fit(folder);
  const std::string backend = backend_override(GetParam());
  run_on(1, {file, folder / "one", {backend}});
  run_on(5, {file, folder / "five", {backend}});
  run_on(2, {file, folder / "again", {backend, "fit.guesses=one/fit.csv"}});
  EXPECT_TRUE(content_of(folder / "one/fit.csv") == content_of(folder / "five/fit.csv"));
  EXPECT_TRUE(content_of(folder / "one/fit_residuals.csv") == content_of(folder / "five/fit_residuals.csv"));
  EXPECT_THAT(content_of(folder / "again/fit.csv"),
              HasSubstr("\n99,pi,nan,nan,nan,nan,nan,nan,nan,nan,nan,0,too_few_hits,0,"));
  Columns first = read_csv(folder / "one/fit.csv");
  Columns second = read_csv(folder / "again/fit.csv");
  ASSERT_EQ(second["chi2"].size(), 82U);
  for (int row = 2; row < 82; ++row) {
    EXPECT_LT(first["chi2"][row] / first["dof"][row], 3);
    EXPECT_EQ(first["best"][row], 1 - row % 2);
    EXPECT_NEAR(second["sigma_p_eV"][row] / first["sigma_p_eV"][row], 1, 5e-3);
  }
}

TEST_P(ParticleRuns, FitInMaterialAndGoOnFromACheckpoint) {
  const ScratchFolder folder;
  const fs::path file = write_fit(folder);
  // Tracks without hits make up several rounds, and the others lie in the first and the last.
  std::istringstream few(content_of(folder / "guesses.csv"));
  std::string guesses, line;
  for (int row = 0; std::getline(few, line); ++row) {
    guesses += line + "\n";
    for (int idle = 0; row == 20 && idle < 5000; ++idle) {
      guesses += fmt::format("{},1,0,0,0,1,0,0\n", 100 + idle);
    }
  }
  folder.write("many.csv", guesses);
  std::vector<std::string> all{backend_override(GetParam()), "fit.guesses=many.csv",
                               "swim.material=[{name = 'argon'}]"};
  run_on(1, {file, folder / "whole", all});
  all.emplace_back("checkpoint.wall_time_limit=1e-9");
  run_on(2, {file, folder / "pieces", all, true});
  EXPECT_THAT(content_of(folder / "pieces/summary.json"), HasSubstr("stopped"));
  all.pop_back();
  run_on(3, {file, folder / "pieces", all, true});
  EXPECT_GT(read_summary(folder / "pieces")["resumed_from_step"], 0);
  EXPECT_EQ(read_summary(folder / "pieces")["results"]["fit"]["statuses"]["converged"], 40);
  for (const char* table : {"fit.csv", "fit_residuals.csv"}) {
    EXPECT_TRUE(content_of(folder / "whole" / table) == content_of(folder / "pieces" / table)) << table;
  }
}

TEST(ParticleInput, IsRefusedWithItsFileAndLineAndCostsNoResult) {
  const ScratchFolder folder;
  const int all = Communicator::world().size();
  const fs::path swim = folder.write(
      "swim.toml",
      "solver.backend = 'cpu'\nswim.max_path = 1\nparticles = [{species = 'p', file = 'in.csv'}]");
  const auto refusal = [&](const std::string& rows, const std::vector<std::string>& overrides = {}) {
    Communicator::world().barrier();
    folder.write("in.csv", rows);
    return input_error_of([&] { run_on(all, {swim, folder / "out", overrides}); });
  };
  std::string good = "x_m,y_m,z_m,px_eV,py_eV,pz_GeV_per_c\n";
  for (int i = 0; i < 50; ++i) good += "0,0,0,0,0,1\r\n\n";
  ASSERT_EQ(refusal(good), "(no error)");
  const std::string result = content_of(folder / "out/particles.csv");
  EXPECT_THAT(refusal(good + "0,0,zero,0,0,1"),
              HasSubstr("in.csv:102: z_m = \"zero\": expected a finite number"));
  for (const std::string cell : {"#DIV/0!", "#N/A", "#NV", "####"}) {
    EXPECT_THAT(refusal(fmt::format("{}# Really!\n{},0,0,0,0,1", good, cell)), HasSubstr("in.csv:103: x_m"));
  }
  EXPECT_THAT(refusal(good + "0,0,0,0,1\n"), HasSubstr("in.csv:102: the row has 5 values"));
  EXPECT_THAT(refusal("x,y_m,z_m,px_eV,py_eV,pz_eV\n"), HasSubstr("in.csv:1: the column \"x\" has no unit"));
  EXPECT_THAT(refusal("x_m,y_m,z_m,px_cm,py_eV,pz_eV\n"), HasSubstr("not a unit for a momentum"));
  EXPECT_THAT(refusal(good, {"particles[0].file=out/particles.csv"}), HasSubstr("over that file"));
  EXPECT_THAT(refusal(good, {"particles[0].species=pi"}), HasSubstr("add its sign"));
  EXPECT_THAT(refusal(good, {"particles[0].charge=1", "particles[0].mass=938"}),
              HasSubstr("a mass needs its unit"));
  EXPECT_THAT(refusal(good, {"swim={}"}), HasSubstr("nothing ends these tracks"));
  EXPECT_EQ(content_of(folder / "out/particles.csv"), result);

  const fs::path fit = write_fit(folder);
  folder.write("few.csv", "track,wire,distance_cm,sigma_cm\n3,7,0.1,0.01\n39,8,0.1,0.01\n");
  EXPECT_THAT(input_error_of([&] {
                run_on(all, {fit, folder / "new", {"solver.backend=cpu", "fit.hits=few.csv"}});
              }),
              testing::ContainsRegex("few.csv:3: wire = .8.: .* has no such wire"));
  Communicator::world().barrier();
  EXPECT_FALSE(fs::exists(folder / "new"));
}

}  // namespace
}  // namespace curlew::test
