#include "app/bench/particle_benchmark.hpp"

#include <random>

#include <fmt/format.h>

#include "core/stopwatch.hpp"
#include "core/text.hpp"
#include "fit/fitter.hpp"
#include "fit/model_chamber.hpp"
#include "particles/clusters/cluster_set.hpp"
#include "particles/tracking/swimmer.hpp"
#include "simulation/loop/time_loop.hpp"
#include "simulation/model/field_simulation.hpp"
#include "tally/scoring/tally.hpp"

namespace curlew::app {
namespace {

bool is_gpu(const device::Device& device) { return device.backend() == device::Backend::cuda; }

/// A solenoid of 2 T and 3.5 m: the field on the axis of a thin coil, and the radial field that goes with it.
Vec3<double> solenoid_field(double x, double y, double z) {
  Vec3<double> field{};
  for (const double side : {-1, 1}) {
    const double distance = std::hypot(z + 1.75 * side, 1),
                 outward = -1 / (2 * distance * distance * distance);
    field = field + side * Vec3<double>{x * outward, y * outward, (z + 1.75 * side) / distance};
  }
  return field;
}

/// Its nodes are an inch apart: 81 × 401 in r and z, or 51 × 51 × 201 in x, y and z.
particles::AppliedFields model_solenoid(bool is_cylindrical = true, bool is_cubic = false) {
  constexpr double inch = 0.0254;
  particles::FieldMap map{
      .is_cylindrical = is_cylindrical, .is_cubic = is_cubic, .rotation = Tensor::identity()};
  const std::array halves = is_cylindrical ? std::array{80, 0, 200} : std::array{25, 25, 100};
  for (int axis = 0; axis < 3; ++axis) {
    for (int i = -halves[axis]; i <= halves[axis]; ++i) map.grid.axes[axis].push_back(i * inch);
  }
  for (const double x : map.grid.axes[0]) {
    for (const double y : map.grid.axes[1]) {
      for (const double z : map.grid.axes[2]) map.grid.values.push_back(solenoid_field(x, y, z));
    }
  }
  return {.maps = {std::move(map)}};
}

constexpr int segments_a_history = 4;

std::vector<tally::Segment> random_walks(int count, int seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> uniform;
  std::vector<tally::Segment> segments(count);
  Point at{0.5, 0.5, 0.5};
  for (int i = 0; i < count; ++i) {
    segments[i] = {at,
                   {uniform(random), uniform(random), uniform(random)},
                   0.5 + uniform(random),
                   1e6,
                   i / segments_a_history,
                   1};
    at = segments[i].end;
  }
  return segments;
}

tally::GridEdges even_edges(int cells) {
  tally::GridEdges edges;
  for (std::vector<double>& own : edges) {
    for (int i = 0; i <= cells; ++i) own.push_back(static_cast<double>(i) / cells);
  }
  return edges;
}

}  // namespace

std::vector<ParticleRate> time_swims(dg::Precision precision, device::Device& device,
                                     const parallel::Communicator& ranks) {
  const particles::SwimSettings settings{
      .tolerance = 1e-6,
      .max_path = 20,
      .radius = 0.58,
      .inside = {{-Bounds::infinity, -Bounds::infinity, -1.75}, {Bounds::infinity, Bounds::infinity, 2}}};
  std::vector<particles::Swimmer> starts(is_gpu(device) ? 1 << 21 : 1 << 14);
  std::mt19937 random(ranks.rank());
  std::normal_distribution<double> across(0, 2e8);
  for (particles::Swimmer& swimmer : starts) {
    swimmer = {{{0, 0, -1.25},
                {across(random), across(random), std::uniform_real_distribution(5e8, 3e9)(random)},
                0,
                0},
               1,
               particles::find_species("pi")->mass};
  }
  std::vector<ParticleRate> rates;
  for (const std::string variant : {"", "cubic", "x-y-z", "x-y-z cubic"}) {
    const particles::AppliedFields fields =
        model_solenoid(!variant.starts_with("x-y-z"), variant.ends_with("cubic"));
    std::vector<particles::Swimmer> swimmers = starts;
    const double seconds = ranks.max(ranks.make_together([&] {
      const particles::DeviceFields on_device(fields, precision == dg::Precision::float64, device);
      const particles::Matter none(settings, {}, device);
      particles::SwimEngine engine(settings, fields, on_device, none, std::nullopt);
      engine.swim(swimmers);
      return engine.kernel_seconds();
    }));
    double steps = 0;
    for (const particles::Swimmer& swimmer : swimmers) steps += static_cast<double>(swimmer.tries);
    rates.push_back({"swim", variant, precision, ranks.sum(static_cast<double>(swimmers.size())) / seconds,
                     ranks.sum(steps) / seconds});
  }
  return rates;
}

std::vector<ParticleRate> time_clusters(dg::Precision precision, device::Device& device,
                                        const parallel::Communicator& ranks) {
  simulation::CaseSettings water = simulation::parse_case(R"(length_unit = "nm"
      swim = { time_step = "2 fs", end_time = "1 ps" }
      [[clusters]]
      sites = [{ name = "O", mass = "15.999 u", position = [0, 0, 0] },
               { name = "H1", mass = "1.008 u", charge = 0.52, position = [0.075695, 0.058588, 0] },
               { name = "H2", mass = "1.008 u", charge = 0.52, position = [-0.075695, 0.058588, 0] },
               { name = "M", charge = -1.04, average = { of = ["O", "H1", "H2"], weights = [0.744, 0.128, 0.128] } }]
      constraints = [["O", "H1"], ["O", "H2"], ["H1", "H2"]]
      bath = { temperature = "300 K", damping_time = "0.1 ps" })",
                                                          "benchmark", {});
  particles::ClusterSettings& settings = water.clusters.front();
  settings.count = std::int64_t{ranks.size()} * (is_gpu(device) ? 1 << 19 : 1 << 10);
  const monitors::TimeGrid grid = monitors::TimeGrid::of_steps(500, 2e-15);
  const particles::AppliedFields field{.uniform = {{0, 0, 1e9}, {}}};
  const auto set = make_cluster_set(
      settings, 0, grid, {water.swim, field, nullptr, precision == dg::Precision::float64, 0, device, ranks});
  set->advance(0, true);
  set->means();
  const Stopwatch clock;
  set->advance(grid.steps, true);
  set->means();
  const double rate = static_cast<double>(settings.count) / ranks.max(clock.seconds());
  return {{"clusters", "", precision, rate, rate * static_cast<double>(grid.steps)}};
}

std::vector<ParticleRate> time_fits(dg::Precision precision, device::Device& device,
                                    const parallel::Communicator& ranks) {
  const particles::AppliedFields fields = model_solenoid();
  const std::vector<particles::Species> pion{*particles::find_species("pi")};
  // Argon with 2% of a radiation length along the chamber's radius.
  const std::string gas = R"(swim.material = [{ inside = { radius = 2 }, name = "argon", density = 7 }])";
  std::vector<ParticleRate> rates;
  for (const std::string variant : {"", "in material"}) {
    const particles::SwimSettings settings =
        simulation::parse_case("swim.tolerance = 1e-6\n" + (variant.empty() ? "" : gas), "benchmark", {})
            .swim;
    const fit::FitInput few = fit::model_chamber(2000, pion[0], 3e8, 2e9, fields, settings).input;
    fit::FitInput many{.sensors = few.sensors, .wire_count = few.wire_count};
    for (int copy = 0; copy < (is_gpu(device) ? 250 : 2); ++copy) {
      for (fit::Guess guess : few.guesses) {
        guess.first_hit += std::ssize(many.hits);
        many.guesses.push_back(guess);
      }
      many.hits.insert(many.hits.end(), few.hits.begin(), few.hits.end());
    }
    fit::FitCounts counts;
    const double seconds = ranks.max(ranks.make_together([&] {
      const particles::DeviceFields on_device(fields, precision == dg::Precision::float64, device);
      const particles::Matter matter(settings, {}, device);
      fit::Fitter fitter(many, pion, std::nullopt, {settings, fields, on_device, matter});
      fitter.fit(0, std::ssize(few.guesses));  // A kernel is loaded at its first launch.
      const double loading = fitter.kernel_seconds();
      counts.add(fitter.fit_all());
      return fitter.kernel_seconds() - loading;
    }));
    rates.push_back({"fit", variant, precision, ranks.sum(static_cast<double>(counts.statuses[0])) / seconds,
                     std::nullopt});
  }
  return rates;
}

std::vector<TallyRate> time_tallies(dg::Precision precision, device::Device& device,
                                    const parallel::Communicator& ranks) {
  const int count = is_gpu(device) ? 1 << 22 : 1 << 14;
  const device::Buffer<tally::Segment> segments = ranks.make_together(
      [&] { return device::Buffer<tally::Segment>(device, random_walks(count, ranks.rank())); });
  std::vector<std::int64_t> starts;
  for (int start = 0; start <= count; start += segments_a_history) starts.push_back(start);

  const int side = is_gpu(device) ? 56 : 20;
  std::vector<TallyRate> rates;
  tally::ScoringRoom room;
  for (const bool is_grid : {true, false}) {
    for (const bool has_errors : {false, true}) {
      tally::TallySettings settings{.cells = even_edges(100), .has_errors = has_errors};
      if (!is_grid) {
        settings.cells = mesh::MeshSettings{mesh::Box{{{0, 0, 0}, {1, 1, 1}}, {side, side, side}}, {}};
      }
      Log log;
      tally::Tally tally(settings, precision == dg::Precision::float64, room, device, ranks, log);
      // The first passes load the kernels, and take the memory for the layers that the scores need.
      constexpr int untimed = 2;
      for (int pass = 0; pass < untimed; ++pass) {
        ranks.together([&] { tally.add({segments.data(), starts}); });
      }
      const double before = tally.kernel_seconds();
      ranks.together([&] { tally.add({segments.data(), starts}); });
      const double crossings = static_cast<double>(tally.result({1, 1}, ranks).crossings) / (untimed + 1);
      rates.push_back({is_grid ? "grid" : "tetrahedra", tally.cells().count(), precision, has_errors,
                       crossings / ranks.max(tally.kernel_seconds() - before),
                       crossings / count / ranks.size()});
    }
  }
  return rates;
}

CoupledRate time_coupled_particles(dg::Precision precision, bool is_two_way, device::Backend backend,
                                   const parallel::Communicator& ranks) {
  const int side = backend == device::Backend::cuda ? 24 : 4;
  const std::int64_t count = std::int64_t{100} * mesh::Box::tetrahedra_per_cell * side * side * side;
  const std::string text =
      fmt::format(R"(
      mesh.box = {{ min = [0, 0, 0], max = [1, 1, 1], cells = [{0}, {0}, {0}] }}
      solver = {{ order = 3, steps = {1}, precision = "{2}", backend = "{3}" }}
      boundary = [{{ type = "periodic", surfaces = ["xmin", "xmax"] }}, {{ type = "periodic", surfaces = ["ymin", "ymax"] }},
                  {{ type = "periodic", surfaces = ["zmin", "zmax"] }}]
      initial.E = ['1e4 * sin(2 * pi * z)', 0, 0]
      particles = [{{ species = "e-", regions = "box", count = {4}, density = 1e15, temperature = "10 keV", coupling = "{5}" }}])",
                  side, backend == device::Backend::cuda ? 100 : 10, name_of(precision, dg::precision_names),
                  name_of(backend, device::backend_names), count, is_two_way ? "two_way" : "one_way");
  const simulation::CaseSettings settings = simulation::parse_case(text, "benchmark", {});
  Log quiet;
  simulation::FieldSimulation run(settings, ranks, quiet);
  std::array columns{simulation::LoopColumn{.participants = {run.pic()}}};
  const simulation::LoopResult loop =
      simulation::TimeLoop::start(run.solver(), run.grid(), quiet, {.columns = columns})->finish();
  if (loop.error) throw parallel::SharedError(*loop.error);
  return {precision, is_two_way, count, static_cast<double>(count * loop.steps) / loop.wall_seconds};
}

}  // namespace curlew::app
