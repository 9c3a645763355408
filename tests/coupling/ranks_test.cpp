// Particles that go from rank to rank.
#include <vtkNew.h>
#include <vtkPolyData.h>
#include <vtkXMLPolyDataReader.h>

#include "support/coupled_cases.hpp"

namespace curlew::test {
namespace {

using Migration = OnEachBackend;
CURLEW_ON_EACH_BACKEND(Migration);

TEST_P(Migration, LeavesAnOrbitAndItsTallyAsTheyAre) {
  const ScratchFolder folder;
  const fs::path file = folder.write("case.toml", cyclotron_case);
  for (const int ranks : {3, 7}) {
    run_on(ranks, {file, folder / "out", {backend_override(GetParam()), "particles[0].trajectories=true"}});
    EXPECT_LT(cyclotron_miss(folder / "out"), 1e-4);
    EXPECT_NEAR(tallied_length(folder / "out/flux.csv") / cyclotron_path, 1, 1e-4);
    const vtkNew<vtkXMLPolyDataReader> reader;
    reader->SetFileName((folder / "out/electron.vtp").c_str());
    reader->Update();
    EXPECT_EQ(reader->GetOutput()->GetNumberOfLines(), 1);
    EXPECT_EQ(reader->GetOutput()->GetNumberOfPoints(), number_in_summary(folder / "out", "steps") + 1);
  }
}

/// Every kind of source and wall. The crowd starts at one point, flies in step through a row of vertices, and
/// so moves from rank to rank as one. The permittivity lets it cross several elements in a step.
const std::string crowded_case = R"(
    mesh.box = { min = [0, 0, 0], max = [1, 1, 1], cells = [3, 3, 3] }
    solver = { order = 2, precision = "double", steps = 12 }
    material = [{ regions = "box", permittivity = 400, permeability = 4 }]
    boundary = [{ type = "periodic", surfaces = ["xmin", "xmax"] }, { type = "periodic", surfaces = ["ymin", "ymax"] }, { type = "pec", surfaces = "zmin", particles = "reflect" }]
    particles = [
      { name = "crowd", species = "p", position = [0, 0, 0], momentum = [1e10, 1e10, 1e9], count = 3000 },
      { name = "cloud", species = "e-", regions = "box", count = 1000, density = 1e12, temperature = "30 keV", coupling = "two_way" },
      { name = "jet", species = "e+", surfaces = "zmin", count = 500, current = 1e-3, kinetic_energy = "20 keV", temperature = "1 keV", coupling = "two_way" }]
    tally = [{ particles = ["cloud", "jet"] }]
    monitor = [{ type = "census" }, { type = "energy" }, { type = "fields" }])";

TEST_P(Migration, LosesNoParticleAndChangesNoResult) {
  const ScratchFolder folder;
  const fs::path file = folder.write("case.toml", crowded_case);
  run_on(1, {file, folder / "one", {backend_override(GetParam())}});
  for (const int ranks : {2, 7}) {
    run_on(ranks, {file, folder / "many", {backend_override(GetParam())}});
    Columns census = read_csv(folder / "many/census.csv");
    for (std::size_t row = 0; row <= 12; ++row) {
      EXPECT_EQ(census["injected"].at(row), census["alive"].at(row) + census["absorbed"].at(row));
      EXPECT_LT(census["gauss_law_error"].at(row), 1e-11);
    }
    EXPECT_EQ(census["injected"].back(), 4500);
    EXPECT_GT(census["absorbed"].back(), 100);
    for (const auto& [name, column] : {std::pair{"crowd", "x_m"},
                                       {"cloud", "y_m"},
                                       {"cloud", "id"},
                                       {"jet", "z_m"},
                                       {"jet_hits", "x_m"},
                                       {"census", "alive"},
                                       {"flux", "relative_error"}}) {
      const std::string csv = std::string(name) + ".csv";
      EXPECT_THAT(read_csv(folder / "many" / csv)[column],
                  testing::Pointwise(testing::DoubleNear(1e-7), read_csv(folder / "one" / csv)[column]))
          << name;
    }
    const vtkNew<vtkXMLPolyDataReader> reader;
    reader->SetFileName((folder / "many/fields_particles_frames/000000.vtp").c_str());
    reader->Update();
    EXPECT_EQ(reader->GetOutput()->GetNumberOfVerts(), census["alive"].back());
  }
  const double step = si::c0 * number_in_summary(folder / "one", "time_step_s");
  EXPECT_GT(step, 0.5);
}

}  // namespace
}  // namespace curlew::test
