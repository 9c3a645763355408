#include "app/bench/particle_benchmark.hpp"

#include <random>

#include "core/stopwatch.hpp"
#include "fit/fitter.hpp"
#include "fit/model_chamber.hpp"
#include "particles/clusters/cluster_set.hpp"
#include "particles/tracking/swimmer.hpp"
#include "simulation/case.hpp"

namespace curlew::app {
namespace {

bool is_gpu(const device::Device& device) { return device.backend() == device::Backend::cuda; }

}  // namespace

particles::AppliedFields model_solenoid() {
  constexpr double inch = 0.0254;
  particles::FieldMap map{.is_cylindrical = true, .rotation = Tensor::identity()};
  map.grid.axes[1] = {0};
  for (int i = -80; i <= 80; ++i) map.grid.axes[0].push_back(i * inch);
  for (int k = -200; k <= 200; ++k) map.grid.axes[2].push_back(k * inch);
  // The field on the axis of a thin coil, and the radial field that goes with it.
  for (const double r : map.grid.axes[0]) {
    for (const double z : map.grid.axes[2]) {
      Vec3<double>& field = map.grid.values.emplace_back();
      for (const double side : {-1, 1}) {
        const double distance = std::hypot(z + 1.75 * side, 1);
        field = field + side * Vec3<double>{-r / (2 * distance * distance * distance), 0,
                                            (z + 1.75 * side) / distance};
      }
    }
  }
  return {.maps = {std::move(map)}};
}

ParticleRate time_swims(dg::Precision precision, device::Device& device,
                        const parallel::Communicator& ranks) {
  const particles::AppliedFields fields = model_solenoid();
  const particles::SwimSettings settings{
      .tolerance = 1e-6,
      .max_path = 20,
      .radius = 0.58,
      .inside = {{-Bounds::infinity, -Bounds::infinity, -1.75}, {Bounds::infinity, Bounds::infinity, 2}}};
  std::vector<particles::Swimmer> swimmers(is_gpu(device) ? 1 << 21 : 1 << 15);
  std::mt19937 random(ranks.rank());
  std::normal_distribution<double> across(0, 2e8);
  for (particles::Swimmer& swimmer : swimmers) {
    swimmer = {{{0, 0, -1.25},
                {across(random), across(random), std::uniform_real_distribution(5e8, 3e9)(random)},
                0,
                0},
               1,
               particles::find_species("pi")->mass};
  }
  const double seconds = ranks.max(ranks.make_together([&] {
    const particles::DeviceFields on_device(fields, precision == dg::Precision::float64, device);
    particles::SwimEngine engine(settings, fields, on_device);
    engine.swim(swimmers);
    return engine.kernel_seconds();
  }));
  double steps = 0;
  for (const particles::Swimmer& swimmer : swimmers) steps += static_cast<double>(swimmer.tries);
  return {"swim", precision, ranks.sum(static_cast<double>(swimmers.size())) / seconds,
          ranks.sum(steps) / seconds};
}

ParticleRate time_clusters(dg::Precision precision, device::Device& device,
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
  return {"clusters", precision, rate, rate * static_cast<double>(grid.steps)};
}

ParticleRate time_fits(dg::Precision precision, device::Device& device, const parallel::Communicator& ranks) {
  const particles::AppliedFields fields = model_solenoid();
  const std::vector<particles::Species> pion{*particles::find_species("pi")};
  const particles::SwimSettings settings{.tolerance = 1e-6};
  const fit::FitInput few = fit::model_chamber(2000, pion[0], 3e8, 2e9, fields, settings).input;
  fit::FitInput many{.wires = few.wires};
  for (int copy = 0; copy < (is_gpu(device) ? 200 : 2); ++copy) {
    for (fit::Guess guess : few.guesses) {
      guess.first_hit += std::ssize(many.hits);
      many.guesses.push_back(guess);
    }
    many.hits.insert(many.hits.end(), few.hits.begin(), few.hits.end());
  }
  const fit::Fits fits = ranks.make_together([&] {
    const particles::DeviceFields on_device(fields, precision == dg::Precision::float64, device);
    const fit::Fits first(few, pion, settings, fields, on_device);  // a kernel is loaded at its first launch
    return fit::Fits(many, pion, settings, fields, on_device);
  });
  const auto converged =
      std::count_if(fits.distinct().begin(), fits.distinct().end(),
                    [](const fit::FitResult& fit) { return fit.status == fit::FitStatus::converged; });
  return {"fit", precision, ranks.sum(static_cast<double>(converged)) / ranks.max(fits.kernel_seconds()),
          std::nullopt};
}

}  // namespace curlew::app
