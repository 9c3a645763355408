// Field output, read back and interpolated by VTK alone.
#include <fmt/format.h>
#include <vtkDataArray.h>
#include <vtkGenericCell.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkTetra.h>
#include <vtkUnstructuredGrid.h>
#include <vtkXMLDataElement.h>
#include <vtkXMLDataParser.h>
#include <vtkXMLPUnstructuredGridReader.h>

#include <algorithm>
#include <random>

#include "core/constants.hpp"
#include "core/text.hpp"
#include "element/node_counts.hpp"
#include "simulation/run.hpp"
#include "support/environment.hpp"

namespace curlew::test {
namespace {

using Triple = std::array<double, 3>;

struct Frame {
  double time;
  fs::path file;
};

std::vector<Frame> frames_of(const fs::path& collection) {
  const vtkNew<vtkXMLDataParser> parser;
  parser->SetFileName(collection.c_str());
  std::vector<Frame> frames;
  if (parser->Parse() == 0) return frames;
  vtkXMLDataElement* const list = parser->GetRootElement()->GetNestedElement(0);
  for (int i = 0; i < list->GetNumberOfNestedElements(); ++i) {
    vtkXMLDataElement* const entry = list->GetNestedElement(i);
    frames.push_back({to_real(entry->GetAttribute("timestep")).value(),
                      collection.parent_path() / entry->GetAttribute("file")});
  }
  return frames;
}

double signed_volume(vtkCell& cell) {
  std::array<Triple, 4> corners{};
  for (int i = 0; i < 4; ++i) cell.GetPoints()->GetPoint(i, corners[i].data());
  return vtkTetra::ComputeVolume(corners[0].data(), corners[1].data(), corners[2].data(), corners[3].data());
}

/// E and H at a point, or nothing if no cell holds it.
std::vector<double> interpolate(vtkUnstructuredGrid& grid, Triple point) {
  const vtkNew<vtkGenericCell> cell;
  std::vector<double> weights(grid.GetMaxCellSize());
  for (vtkIdType index = 0; index < grid.GetNumberOfCells(); ++index) {
    grid.GetCell(index, cell);
    Triple closest{};
    Triple parameters{};
    int part = 0;
    double distance = 0;
    if (cell->EvaluatePosition(point.data(), closest.data(), part, parameters.data(), distance,
                               weights.data()) != 1) {
      continue;
    }
    // VTK also claims points a little outside a cell, where the field is the neighbour's.
    const auto [r, s, t] = parameters;
    if (std::min({r, s, t, 1 - r - s - t}) < 0) continue;
    std::vector<double> values(6);
    for (int i = 0; i < cell->GetNumberOfPoints(); ++i) {
      for (int component = 0; component < 6; ++component) {
        vtkDataArray* const array = grid.GetPointData()->GetArray(component < 3 ? "E" : "H");
        values[component] += weights[i] * array->GetComponent(cell->GetPointId(i), component % 3);
      }
    }
    return values;
  }
  return {};
}

void expect_frames_to_match_probes(const fs::path& folder, const std::vector<Triple>& points,
                                   double tolerance) {
  const std::vector<Frame> frames = frames_of(folder / "E & <H> \"é\".pvd");
  ASSERT_EQ(frames.size(), 1U);
  const vtkNew<vtkXMLPUnstructuredGridReader> reader;
  reader->SetFileName(frames.back().file.c_str());
  reader->Update();
  vtkUnstructuredGrid& grid = *reader->GetOutput();

  double volume = 0;
  for (vtkIdType index = 0; index < grid.GetNumberOfCells(); ++index) {
    EXPECT_EQ(grid.GetCellType(index), VTK_LAGRANGE_TETRAHEDRON);
    EXPECT_GT(signed_volume(*grid.GetCell(index)), 0);
    volume += signed_volume(*grid.GetCell(index));
  }
  EXPECT_NEAR(volume, 6, 1e-12);

  const std::array columns{"Ex_V_per_m", "Ey_V_per_m", "Ez_V_per_m",
                           "Hx_A_per_m", "Hy_A_per_m", "Hz_A_per_m"};
  double worst = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Columns probe = read_csv(folder / fmt::format("p{}.csv", i));
    EXPECT_EQ(frames.back().time, probe.at("time_s").back());
    const std::vector<double> values = interpolate(grid, points[i]);
    ASSERT_EQ(values.size(), columns.size());
    for (std::size_t c = 0; c < columns.size(); ++c) {
      const double error = std::abs(values[c] - probe.at(columns[c]).back()) * (c < 3 ? 1 : si::z0);
      EXPECT_LT(error, tolerance) << columns[c];
      worst = std::max(worst, error);
    }
  }
  fmt::print("VTK against the probes: {:.1e}\n", worst);
}

using FieldOutput = OnEachBackend;
CURLEW_ON_EACH_BACKEND(FieldOutput);

TEST_P(FieldOutput, GivesTheSolversFieldAtRandomPointsAfterAMove) {
  std::string text = R"toml(
    mesh.box = { min = [0, 0, 0], max = [1, 2, 3], cells = [1, 1, 1] }
    solver.steps = 2
    initial.E = ["sin(2*y*z)", "cos(3*x + z)", "x*sin(4*y)"]
    initial.H = ["cos(y*z) / 377", "sin(5*x - z) / 377", "x*y*y / 377"]
    [[monitor]]
    type = "fields"
    name = 'E & <H> "é"'
  )toml";
  std::mt19937 random(1);
  std::uniform_real_distribution<double> share(0, 1);
  std::vector<Triple> points(12);
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Triple& at = points[i] = {share(random), 2 * share(random), 3 * share(random)};
    text += fmt::format("[[monitor]]\ntype = 'probe'\nname = 'p{}'\nposition = [{}, {}, {}]\n", i, at[0],
                        at[1], at[2]);
  }

  // Six elements: on seven ranks one has no piece, and on two each piece has several cells.
  const Communicator world = Communicator::world();
  const ScratchFolder folder;
  const fs::path file = folder.write("case.toml", text);
  for (int order = lowest_order; order <= highest_order; ++order) {
    const bool is_single = order == 3;
    const int count = order <= 2 ? world.size() : 2;
    const Communicator group = world.split(world.rank() < count ? 0 : 1);
    if (world.rank() >= count) continue;
    Log log;
    run_case({file,
              folder / "out",
              {fmt::format("solver.order={}", order),
               is_single ? "solver.precision=single" : "solver.precision=double",
               "solver.backend=" + name_of(GetParam(), backend_names)}},
             group, log);
    group.on_root([&] {
      SCOPED_TRACE(fmt::format("order {}", order));
      const fs::path moved = folder / fmt::format("moved {}", order);
      fs::rename(folder / "out", moved);
      expect_frames_to_match_probes(moved, points, is_single ? 2e-6 : 1e-11);
    });
  }
}

}  // namespace
}  // namespace curlew::test
