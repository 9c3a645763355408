// Particles that go from rank to rank.
#include <vtkNew.h>
#include <vtkPolyData.h>
#include <vtkXMLPolyDataReader.h>

#include "support/cluster_cases.hpp"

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

TEST_P(Migration, LeavesClustersAsTheyAre) {
  const ScratchFolder folder;
  const fs::path file = folder.write("case.toml", water_case);
  std::vector<std::string> keys{backend_override(GetParam()), "clusters[0].count=53",
                                "swim.end_time='0.2 ps'", "clusters[0].trajectories=true",
                                "clusters[0].orientation=random"};
  run_on(1, {file, folder / "one", keys});
  run_on(5, {file, folder / "five", keys});
  for (const char* name : {"water.csv", "water.vtp"}) {
    EXPECT_TRUE(content_of(folder / "one" / name) == content_of(folder / "five" / name)) << name;
  }

  // They fly 1.5 times through a periodic box, are turned back by one wall, and some end on another.
  const std::string walls =
      "boundary=[{type='periodic', surfaces=['xmin', 'xmax']}, {type='pec', surfaces='ymax', "
      "particles='reflect'}]";
  keys.insert(keys.end(), {"mesh.box={min=[-9, -9, -9], max=[9, 9, 9], cells=[2, 2, 2]}",
                           "swim={time_step='2 fs'}", "solver.order=1", "solver.end_time='3 fs'",
                           "solver.precision=double", "clusters[0].position_spread=[2, 2, 2]",
                           "clusters[0].velocity=[9e6, 9e6, 0]", "clusters[0].bath.damping_time=1",
                           "clusters[0].every=1", "material=[{regions='box', permittivity=400}]", walls});
  run_on(1, {file, folder / "one", keys});
  run_on(5, {file, folder / "five", keys});
  Columns one = read_csv(folder / "one/water.csv");
  Columns five = read_csv(folder / "five/water.csv");
  const double left = read_csv(folder / "one/water_means.csv")["clusters"].back();
  EXPECT_THAT(left, testing::AllOf(testing::Gt(5), testing::Lt(48)));
  EXPECT_EQ(five["cluster"], one["cluster"]);
  EXPECT_THAT(five["vy_m_per_s"], testing::Each(testing::DoubleNear(-9e6, 1e3)));
  // A wall beyond another rank's elements is met one step later.
  EXPECT_THAT(
      five["y_m"],
      testing::Pointwise(testing::DoubleNear(2 * 9e6 * number_in_summary(folder / "one", "time_step_s") * 2),
                         one["y_m"]));
  EXPECT_THAT(five["x_m"], testing::Each(testing::DoubleNear(0, 11e-9)));
}

/// Every kind of source and wall. The crowd starts at one point, flies in step through a row of vertices, and
/// so moves from rank to rank as one. The permittivity lets it cross several elements in a step.
const std::string crowded_case = R"(
    mesh.box = { min = [0, 0, 0], max = [1, 1, 1], cells = [3, 3, 3] }
    solver = { order = 2, precision = "double", steps = 12 }
    material = [{ regions = "box", permittivity = 400, permeability = 4 }]
    boundary = [{ type = "periodic", surfaces = ["xmin", "xmax"] }, { type = "periodic", surfaces = ["ymin", "ymax"] }, { type = "pec", surfaces = "zmin", particles = "reflect" }]
    particles = [
      { name = "crowd", species = "p", position = [0, 0, 0], momentum = [1e10, 1e10, 1e9], count = 9000 },
      { name = "cloud", species = "e-", regions = "box", count = 1000, density = 1e12, temperature = "30 keV", coupling = "two_way" },
      { name = "jet", species = "e+", surfaces = "zmin", count = 500, current = 1e-3, kinetic_energy = "20 keV", temperature = "1 keV", coupling = "two_way" }]
    tally = [{ particles = ["cloud", "jet"] }]
    monitor = [{ type = "census" }, { type = "energy" }, { type = "fields" }])";

TEST_P(Migration, LosesNoParticleAndChangesNoResult) {
  const ScratchFolder folder;
  const fs::path file = folder.write("case.toml", crowded_case);
  run_on(1, {file, folder / "one", {backend_override(GetParam())}});
  // A mix of transports stands for several nodes, between which the relay carries the particles.
  const char* const mixed = parallel::Communicator::world().rank() == 0 ? "host" : "['peer', 'host']";
  for (const auto& [ranks, halo] :
       {std::pair{2, "host"}, {7, "host"}, {2, "peer"}, {7, "peer"}, {4, mixed}, {7, mixed}}) {
    run_on(ranks,
           {file, folder / "many", {backend_override(GetParam()), std::string("solver.halo=") + halo}});
    Columns census = read_csv(folder / "many/census.csv");
    for (std::size_t row = 0; row <= 12; ++row) {
      EXPECT_EQ(census["injected"].at(row), census["alive"].at(row) + census["absorbed"].at(row));
      EXPECT_LT(census["gauss_law_error"].at(row), 1e-11);
    }
    EXPECT_EQ(census["injected"].back(), 10'500);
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
