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
#include <complex>
#include <random>

#include "core/constants.hpp"
#include "core/text.hpp"
#include "element/node_counts.hpp"
#include "support/environment.hpp"
#include "support/meshes.hpp"
#include "support/runs.hpp"
#include "support/worst.hpp"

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

vtkSmartPointer<vtkUnstructuredGrid> read_frame(const Frame& frame) {
  const vtkNew<vtkXMLPUnstructuredGridReader> reader;
  reader->SetFileName(frame.file.c_str());
  reader->Update();
  return reader->GetOutput();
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
  const auto whole = read_frame(frames.back());
  vtkUnstructuredGrid& grid = *whole;

  double volume = 0;
  for (vtkIdType index = 0; index < grid.GetNumberOfCells(); ++index) {
    EXPECT_EQ(grid.GetCellType(index), VTK_LAGRANGE_TETRAHEDRON);
    EXPECT_GT(signed_volume(*grid.GetCell(index)), 0);
    volume += signed_volume(*grid.GetCell(index));
  }
  EXPECT_NEAR(volume, 6, 1e-12);

  const std::array columns{"Ex_V_per_m", "Ey_V_per_m", "Ez_V_per_m",
                           "Hx_A_per_m", "Hy_A_per_m", "Hz_A_per_m"};
  Worst worst;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Columns probe = read_csv(folder / fmt::format("p{}.csv", i));
    EXPECT_EQ(frames.back().time, probe.at("time_s").back());
    const std::vector<double> values = interpolate(grid, points[i]);
    ASSERT_EQ(values.size(), columns.size());
    for (std::size_t c = 0; c < columns.size(); ++c) {
      const double error = std::abs(values[c] - probe.at(columns[c]).back()) * (c < 3 ? 1 : si::z0);
      EXPECT_LT(error, tolerance) << columns[c];
      worst.note(error);
    }
  }
  worst.shown_as("VTK against the probes");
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

TEST_P(FieldOutput, ShowsTheCurvedShapeAndTheTrueFields) {
  const ScratchFolder folder;
  folder.write("ball.msh", as_msh(curved_ball(2, 2), [](const Point& at) { return at; }));
  const fs::path file = folder.write("case.toml", R"(
    mesh.file = "ball.msh"
    solver = { steps = 0, precision = "double" }
    initial.E = [1, 2, 3]
    monitor = [{ type = "fields" }])");
  for (const int order : {1, 3}) {
    run_on(3, {file, folder / "out", {fmt::format("solver.order={}", order), backend_override(GetParam())}});
    const auto grid = read_frame(frames_of(folder / "out/fields.pvd").at(0));
    int on_the_wall = 0;
    for (vtkIdType point = 0; point < grid->GetNumberOfPoints(); ++point) {
      const double* const at = grid->GetPoint(point);
      if (std::abs(std::hypot(at[0], at[1], at[2]) - 1) < 0.02) ++on_the_wall;
      // A uniform field on a quadratic element is stored exactly.
      EXPECT_NEAR(grid->GetPointData()->GetArray("E")->GetComponent(point, 1), 2, 1e-12);
    }
    EXPECT_GE(on_the_wall, 32 * nodes_per_face(std::max(order, 2))) << "those of each outer face";
  }
}

/// Compares Ey and Hz with what `exact` gives for Ey and Z0 Hz at a frequency and an x.
void expect_spectrum(const fs::path& collection, const std::vector<double>& frequencies, double tolerance,
                     const std::function<std::array<std::complex<double>, 2>(double, double)>& exact) {
  const std::vector<Frame> frames = frames_of(collection);
  ASSERT_EQ(frames.size(), frequencies.size());
  for (std::size_t i = 0; i < frames.size(); ++i) {
    EXPECT_EQ(frames[i].time, frequencies[i]);
    const auto grid = read_frame(frames[i]);
    ASSERT_GT(grid->GetNumberOfPoints(), 0);
    const auto value = [&](const std::string& name, vtkIdType point, int axis) {
      return std::complex(
          grid->GetPointData()->GetArray((name + "_real").c_str())->GetComponent(point, axis),
          grid->GetPointData()->GetArray((name + "_imag").c_str())->GetComponent(point, axis));
    };
    Worst worst;
    for (vtkIdType point = 0; point < grid->GetNumberOfPoints(); ++point) {
      const auto fields = exact(frequencies[i], grid->GetPoint(point)[0]);
      worst.note(std::abs(value("E", point, 1) - fields[0]));
      worst.note(std::abs(si::z0 * value("H", point, 2) - fields[1]));
    }
    EXPECT_LT(worst.value(), tolerance) << frequencies[i];
  }
}

TEST_P(FieldOutput, ASpectrumIsTheSteadyResponseInSi) {
  const ScratchFolder folder;
  const fs::path file = folder.write("case.toml", R"toml(
    mesh.box = { min = [0, 0, 0], max = [1, 0.25, 0.25], cells = [4, 1, 1] }
    solver = { order = 4, end_time = "60 ns" }
    material = [{ regions = "box", conductivity = 0.01 }]
    boundary = [{ surfaces = ["zmin", "zmax"], type = "pmc" }]
    source = [{ type = "current", density = [0, "0.01 * sin(pi*x)", 0], band = ["100 MHz", "300 MHz"] }]
    monitor = [{ type = "spectrum", frequencies = 3 }])toml");
  using std::numbers::pi;
  const auto driven = [](double hertz, double x) {
    const std::complex<double> s(0, two_pi * hertz);
    const std::complex<double> e = -0.01 / (s * si::eps0 + 0.01 + pi * pi / (s * si::mu0));
    return std::array{e * std::sin(pi * x), -e * pi * si::c0 / s * std::cos(pi * x)};
  };
  const std::string backend = backend_override(GetParam());
  run_on(5, {file, folder / "out", {backend}});
  expect_spectrum(folder / "out/spectrum.pvd", {1e8, 2e8, 3e8}, 5e-4, driven);
  run_on(1,
         {file,
          folder / "out",
          {backend, "source[0].frequency=2e8", "monitor[0].frequencies=200 MHz", "solver.end_time=100 ns"}});
  expect_spectrum(folder / "out/spectrum.pvd", {2e8}, 5e-4, driven);

  // With no source, a mode that rings for whole periods has its own amplitude.
  run_on(2, {file,
             folder / "out",
             {backend, "source=[]", "material=[]", "initial.E=[0, 'sin(pi*x)', 0]",
              "monitor[0].frequencies=[149896229]", fmt::format("solver.end_time={}", 4 / si::c0)}});
  expect_spectrum(folder / "out/spectrum.pvd", {149896229}, 5e-4, [](double /*hertz*/, double x) {
    return std::array{std::complex(std::sin(pi * x), 0.0), std::complex(0.0, std::cos(pi * x))};
  });
}

}  // namespace
}  // namespace curlew::test
