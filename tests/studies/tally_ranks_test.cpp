// Whole tallies, from file to file.
#include <vtkCellData.h>
#include <vtkDataArray.h>
#include <vtkNew.h>
#include <vtkRectilinearGrid.h>
#include <vtkXMLRectilinearGridReader.h>

#include <numeric>
#include <sstream>

#include "core/constants.hpp"
#include "support/environment.hpp"
#include "support/meshes.hpp"
#include "support/ptrac.hpp"
#include "support/runs.hpp"

namespace curlew::test {
namespace {

using testing::HasSubstr;

double weighted_length(Columns columns) {
  return std::inner_product(columns["volume_m3"].begin(), columns["volume_m3"].end(),
                            columns["flux_per_m2"].begin(), 0.0);
}

using TallyRuns = OnEachBackend;
CURLEW_ON_EACH_BACKEND(TallyRuns);

TEST_P(TallyRuns, AreTheSameBitForBitOnAnyRanksAndFromAnyFormat) {
  const ScratchFolder folder;
  PtracSample sample;
  folder.write("ascii", sample.write(3000).content);
  folder.write("binary", PtracSample{.word = 8}.write(3000).content);
  folder.write("rows", as_csv(sample.segments));
  folder.write("ball.msh",
               as_msh(TestBox{.cells = {3, 3, 3}, .bounds = {{-4, -4, -4}, {4, 4, 4}}, .jitter = 0.2}(),
                      std::identity()));
  const fs::path file = folder.write("case.toml", R"(length_unit = "cm"
    [[tally]]
    name = "grid"
    tracks = "ascii"
    grid = { x = [-4, -1, 0, 4], y = [-4, 4], z = [-4, 0.1, 4] }
    energy_bins = [0, "3 MeV", "1 GeV"]
    response = { energies = [1], values = [2], unit = "pSv cm^2" }
    [[tally]]
    name = "mesh"
    tracks = "ascii"
    mesh = "ball.msh"
    species = ["gamma"]
    histories = 4000)");
  for (const std::string precision : {"single", "double"}) {
    const std::vector<std::string> keys{backend_override(GetParam()), "solver.precision=" + precision};
    run_on(1, {file, folder / "one", keys});
    for (const auto& [ranks, format] : {std::pair{1, "ascii"}, {5, "ascii"}, {7, "binary"}, {3, "rows"}}) {
      run_on(ranks, {file, folder / "other", {keys[0], keys[1], fmt::format("tally[0].tracks={}", format)}});
      for (const char* name : {"grid.csv", "grid_spectrum.csv", "grid.vtr", "mesh.csv", "mesh.vtu"}) {
        EXPECT_TRUE(content_of(folder / "one" / name) == content_of(folder / "other" / name))
            << name << ranks;
      }
    }
  }

  std::array<double, 3> lengths{};
  for (const Segment& s : sample.segments) lengths.at(s.type) += s.weight * norm(s.end - s.start);
  Columns grid = read_csv(folder / "one/grid.csv");
  EXPECT_NEAR(3000 * weighted_length(grid) / (lengths[1] + lengths[2]), 1, 1e-12);
  EXPECT_NEAR(weighted_length(read_csv(folder / "one/grid_spectrum.csv")) / weighted_length(grid), 1, 1e-12);
  EXPECT_NEAR(4000 * weighted_length(read_csv(folder / "one/mesh.csv")) / lengths[2], 1, 1e-12);
  EXPECT_NEAR(grid["dose_Sv"].at(3) / grid["flux_per_m2"].at(3) / 2e-16, 1, 1e-12);

  const vtkNew<vtkXMLRectilinearGridReader> reader;
  reader->SetFileName((folder / "one/grid.vtr").c_str());
  reader->Update();
  std::array<int, 3> cell{2, 0, 0};
  EXPECT_EQ(reader->GetOutput()
                ->GetCellData()
                ->GetArray("flux_per_m2")
                ->GetTuple1(reader->GetOutput()->ComputeCellId(cell.data())),
            grid["flux_per_m2"].at(4));
}

TEST_P(TallyRuns, TakeAHistoryThatIsLongerThanABatchOrDropItWhole) {
  const ScratchFolder folder;
  std::string rows = "history,x0,y0,z0,x1,y1,z1\n0,0,0,0,1,0,0\n";
  for (int i = 0; i < 150'000; ++i) rows += "1,0,0,0,2,0,0\n";
  folder.write("whole", rows + "2,0,0,0,1,0,0\n");
  folder.write("cut", rows + "1,0,0");
  const fs::path file = folder.write(
      "case.toml",
      "tally = [{tracks = 'whole', grid = {min = [0, 0, 0], max = [2, 1, 1], cells = [2, 1, 1]}}]");
  for (const int ranks : {1, 5}) {
    run_on(ranks, {file, folder / "out", {backend_override(GetParam())}});
    Columns columns = read_csv(folder / "out/flux.csv");
    EXPECT_THAT(columns["flux_per_m2"], testing::ElementsAre(150'002.0 / 3, 50'000));
    EXPECT_THAT(columns["relative_error"],
                testing::Pointwise(testing::DoubleNear(1e-7), {149'999.0 / 150'002, 1.0}));
    run_on(ranks, {file, folder / "out", {backend_override(GetParam()), "tally[0].tracks=cut"}});
    EXPECT_THAT(read_csv(folder / "out/flux.csv")["flux_per_m2"], testing::ElementsAre(1, 0));
  }
}

TEST_P(TallyRuns, ScoreSwimmersAlongTheirCurves) {
  const ScratchFolder folder;
  // Five turns of radius 1 m. A third of each is beyond x = 0.5 m.
  const fs::path file = folder.write("case.toml", fmt::format(R"(applied_field = [{{ B = [0, 0, 1] }}]
    swim.max_path = {}
    particles = [{{ name = "a", species = "p", position = [0, 1, 0], momentum = [299792458, 0, 0], position_spread = [0, 0, 0.1], count = 300 }}]
    tally = [{{ particles = ["a"], grid = {{ x = [-2, 0.49, 0.5, 2], y = [-2, 2], z = [-1, 1] }}, species = "p", energy_bins = [46e6, 47e6] }}])",
                                                              5 * two_pi));
  run_on(1, {file, folder / "one", {backend_override(GetParam())}});
  run_on(5, {file, folder / "five", {backend_override(GetParam())}});
  EXPECT_TRUE(content_of(folder / "one/flux.csv") == content_of(folder / "five/flux.csv"));
  const auto expect_turns = [&](int turns) {
    Columns columns = read_csv(folder / "one/flux.csv");
    EXPECT_NEAR(weighted_length(columns) / (turns * two_pi), 1, 1e-6);
    EXPECT_NEAR(columns["flux_per_m2"].at(2) * columns["volume_m3"].at(2) / (turns * two_pi), 1.0 / 3, 1e-5);
  };
  expect_turns(5);
  run_on(2, {file,
             folder / "one",
             {backend_override(GetParam()), "particles[0].count=3", "solver.precision=double",
              fmt::format("swim.max_path={}", 500 * two_pi)}});
  expect_turns(500);
}

TEST_P(TallyRuns, AgreeWithMcnpsOwnMeshTally) {
  if (!public_data()) GTEST_SKIP() << "CURLEW_TEST_DATA is not set";
  const ScratchFolder folder;
  const fs::path file =
      folder.write("case.toml", fmt::format("length_unit = 'cm'\ntally = [{{tracks = '{}', grid = {{min = "
                                            "[-3, -3, -3], max = [3, 3, 3], cells = [6, 6, 6]}}}}]",
                                            (*public_data() / "tracks/example_ptrac_1.mcnp.ptrac").string()));
  run_on(3, {file, folder / "out", {backend_override(GetParam())}});
  Columns own = read_csv(folder / "out/flux.csv");
  const double sum = 1e-4 * std::reduce(own["flux_per_m2"].begin(), own["flux_per_m2"].end());
  EXPECT_NEAR(sum, 3.7457, 5e-5);
  const std::string summary = content_of(folder / "out/summary.json");
  EXPECT_NEAR(sum * std::stod(summary.substr(summary.find("relative_error\":") + 16)), 0.0424, 5e-5);

  const std::string text = content_of(*public_data() / "tracks/example_meshtal.mcnp.meshtal");
  std::istringstream table(text.substr(text.find("Rel Error") + 9));
  double chi2 = 0;
  double variance_ratio = 0;
  for (int row = 0; row < 216; ++row) {
    std::array<double, 5> mcnp{};
    for (double& value : mcnp) table >> value;
    EXPECT_NEAR(100 * own["z_m"].at(row), mcnp[2], 1e-9);
    const double flux = 1e-4 * own["flux_per_m2"][row];
    // MCNP's 100,000 histories know the spread far better than a few tracks in a cell do.
    const double sigma = mcnp[3] * mcnp[4] * std::sqrt(1e5 / 1172);
    chi2 += std::pow((flux - mcnp[3]) / sigma, 2) / 216;
    variance_ratio += std::pow(flux * own["relative_error"][row] / sigma, 2) / 216;
  }
  if (Communicator::world().is_root()) {
    fmt::print("chi2 a cell: {:.2f}, variances: {:.2f}\n", chi2, variance_ratio);
  }
  EXPECT_NEAR(chi2, 1, 0.4);
  EXPECT_NEAR(variance_ratio, 1, 0.1);
}

TEST(TallyInput, IsRefusedWithARemedy) {
  const ScratchFolder folder;
  folder.write("rows.txt", "0 0 0 1 0 0 2 5\n");
  folder.write("flux.csv", "x0,y0,z0,x1,y1,z1\n");
  const fs::path file = folder.write(
      "case.toml", "tally = [{tracks = 'rows.txt', grid = {x = [0, 1], y = [0, 1], z = [0, 1]}}]");
  for (const auto& [key, message] : std::vector<std::pair<std::string, std::string>>{
           {"energy_bins=[0, 1]", "energy_unit"},
           {"species=n", "which particles"},
           {"species=nutron", "neutron"},
           {"grid.x=[1, 1]", "above the one before"},
           {"particles=['a']", "no [[particles]]"},
           {"tracks=flux.csv", "over that file"},
           {"response={energies=[1], values=[1], unit='Sv'}", "times an area"},
           {"response={energies=[1], values=[0]}", "linear"}}) {
    const RunRequest request{file, folder / ".", {"solver.backend=cpu", "tally[0]." + key}};
    EXPECT_THAT(input_error_of([&] { run_on(7, request); }), HasSubstr(message));
  }
}

}  // namespace
}  // namespace curlew::test
