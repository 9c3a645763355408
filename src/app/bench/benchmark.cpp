#include "app/bench/benchmark.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>

#include "core/stopwatch.hpp"
#include "core/text.hpp"
#include "dg/access/noise.hpp"
#include "dg/cfl/time_step.hpp"
#include "dg/operator/capabilities.hpp"
#include "em/sources/model_terms.hpp"
#include "mesh/partition/distribute.hpp"
#include "mesh/read/load_mesh.hpp"
#include "mesh/topology/bend.hpp"
#include "parallel/archive.hpp"
#include "simulation/loop/time_loop.hpp"
#include "simulation/model/placement.hpp"

namespace curlew::app {
namespace {

/// The median of several copies, which all ranks make at once.
double measure_copy_bandwidth(device::Device& device, const parallel::Communicator& ranks,
                              double room_bytes) {
  const double wanted = device.backend() == device::Backend::cuda ? 2e9 : 1e8 * omp_get_max_threads();
  const auto bytes = static_cast<std::size_t>(std::min(wanted, room_bytes / 4));
  device::Buffer<char> from;
  device::Buffer<char> to;
  ranks.together([&] {
    from = device::Buffer<char>(device, bytes);
    to = device::Buffer<char>::zeros(device, bytes);
    device.stream().fill(from.data(), 0x5a, bytes);
  });

  constexpr int copies = 4;
  std::array<double, 7> seconds{};
  for (double& time : seconds) {
    device.stream().synchronize();
    ranks.barrier();
    const Stopwatch clock;
    for (int copy = 0; copy < copies; ++copy) device.stream().copy(to.data(), from.data(), bytes);
    device.stream().synchronize();
    time = ranks.max(clock.seconds());
  }
  std::sort(seconds.begin(), seconds.end());
  return ranks.sum(2.0 * copies * static_cast<double>(bytes)) / seconds[seconds.size() / 2];
}

/// The least memory traffic per element and stage: the fields and any residual, read and written, plus nine
/// numbers of geometry and four neighbour indices.
double floor_bytes(const dg::Scheme& scheme) {
  constexpr double passes_without_residual = 2.5;
  return (dg::Integrator::of(scheme.integrator).has_residual() ? 4 : passes_without_residual) *
             field_bytes_per_element(scheme) +
         9 * real_bytes(scheme.precision) + 16;
}

/// The most GDOF/s that the bandwidth and the CPU kernel's arithmetic allow. An element takes twelve products
/// to the lower nodes and six back, the lift of four components, and the formulas at its nodes and face
/// nodes.
double roofline(const dg::Scheme& scheme, const BenchmarkResult& limits) {
  const double nodes = element::nodes_per_element(scheme.order),
               lower_nodes = element::nodes_per_element(scheme.order - 1),
               face_nodes = faces_per_element * element::nodes_per_face(scheme.order);
  constexpr double per_node = 96, per_face_node = 42;
  const double flops =
      2 * nodes * (18 * lower_nodes + 4 * face_nodes) + per_node * nodes + per_face_node * face_nodes;
  const double peak = limits.single_flops.value() * sizeof(float) / real_bytes(scheme.precision);
  return 1e-9 * field_components * nodes /
         std::max(flops / peak, floor_bytes(scheme) / limits.copy_bytes_per_second);
}

mesh::Mesh gently_bent(mesh::Mesh mesh) {
  const Bounds bounds = mesh.outline.bounds;
  return bent(std::move(mesh), 2, [&](const Point& at) {
    const Point d = at - bounds.min;
    return at + 0.1 / bounds.longest_side() * Point{d.y * d.y, d.z * d.z, d.x * d.x};
  });
}

/// The medium's rates are slow, so that the mesh alone sets the CFL limit.
std::vector<dg::MaterialSettings> medium_for(ElementKind kind, const mesh::MeshOutline& mesh) {
  const double hertz = 0.1 * si::c0 / mesh.bounds.longest_side();
  dg::MaterialSettings everywhere;
  for (const mesh::Group& region : mesh.regions.all()) {
    everywhere.regions.emplace_back().number_or_name = region.number;
  }
  if (kind == ElementKind::conducting) everywhere.material.conductivity = si::eps0 * hertz;
  if (kind == ElementKind::drude) everywhere.material.poles = {signal::Pole::drude(hertz, hertz)};
  if (kind == ElementKind::lorentz) everywhere.material.poles = {signal::Pole::lorentz(1, hertz, hertz)};
  return {everywhere};
}

class Benchmark {
 public:
  Benchmark(const BenchmarkRequest& request, const parallel::Communicator& ranks, Log& log)
      : request_(request), ranks_(ranks), log_(log), device_(choose_device(request.backend, ranks, log)) {
    // Ranks that report one device share its memory.
    const parallel::Communicator node = ranks.on_this_node();
    const std::vector<std::string> devices = node.all_gather(device_->description());
    const auto sharers = device_->backend() == device::Backend::cpu
                             ? node.size()
                             : std::ranges::count(devices, device_->description());
    device_count_ = ranks.sum(1 / static_cast<double>(sharers));
    room_bytes_ = -ranks.max(-static_cast<double>(device_->free_bytes()) / static_cast<double>(sharers));
  }

  BenchmarkResult run() {
    ranks_.together([&] {
      if (ranks_.size() > 1 || request_.parts != std::vector{BenchmarkPart::scaling}) return;
      throw InputError(Origin{"--parts scaling"}, "this needs several ranks. Start it with mpirun.");
    });
    if (!request_.mesh_file.empty()) load(0, request_.kinds.front());  // a bad file is refused at once
    BenchmarkResult result{device_->backend(), device_->description(), ranks_.size(),
                           measure_copy_bandwidth(*device_, ranks_, room_bytes_)};
    if (result.backend == device::Backend::cpu) result.single_flops = ranks_.sum(dg::cpu_single_flops());
    for (const BenchmarkPart part : request_.parts) {
      if (part == BenchmarkPart::maxwell) {
        time_fields(result);
        continue;
      }
      if (part == BenchmarkPart::scaling) {
        if (ranks_.size() > 1) {
          result.scaling = time_scaling(scheme_for_scaling(), request_.mesh_file, *device_, ranks_, log_);
        }
        continue;
      }
      log_.progress("timing " + name_of(part, benchmark_part_names));
      for (const dg::Precision precision : request_.precisions) time_particles(part, precision, result);
    }
    return result;
  }

 private:
  /// It takes one scheme alone: the first that was asked for, and order 3 if that is among them.
  dg::Scheme scheme_for_scaling() {
    constexpr int usual_order = 3;
    const int order =
        std::ranges::count(request_.orders, usual_order) > 0 ? usual_order : request_.orders.front();
    dg::Scheme scheme = schemes_of(order).front();
    if (ranks_.first_of(pipeline_obstacle(scheme, *device_))) scheme.pipeline = dg::PipelineKind::split;
    return scheme;
  }

  void time_particles(BenchmarkPart part, dg::Precision precision, BenchmarkResult& result) {
    if (part == BenchmarkPart::tally) {
      std::ranges::copy(time_tallies(precision, *device_, ranks_), std::back_inserter(result.tally_rates));
    } else if (part == BenchmarkPart::coupled) {
      for (const bool is_two_way : {false, true}) {
        result.coupled_rates.push_back(
            time_coupled_particles(precision, is_two_way, device_->backend(), ranks_));
      }
    } else {
      const auto time = part == BenchmarkPart::swim  ? time_swims
                        : part == BenchmarkPart::fit ? time_fits
                                                     : time_clusters;
      std::ranges::copy(time(precision, *device_, ranks_), std::back_inserter(result.particle_rates));
    }
  }

  void time_fields(BenchmarkResult& result) {
    for (const ElementKind kind : request_.kinds) {
      for (const int order : request_.orders) {
        load(request_.mesh_file.empty() ? box_cells_for(order) : 0, kind);
        for (const dg::Scheme& scheme : schemes_of(order)) {
          if (can_run(scheme, kind)) result.rates.push_back(measure(scheme, kind, result));
        }
      }
    }
  }

  std::vector<dg::Scheme> schemes_of(int order) const {
    std::vector<dg::Scheme> schemes;
    for (const dg::Precision precision : request_.precisions) {
      for (const dg::PipelineKind pipeline : request_.pipelines) {
        for (const dg::IntegratorKind integrator : request_.integrators) {
          schemes.push_back({order, precision, pipeline, integrator});
        }
      }
    }
    return schemes;
  }

  /// Loads a box with `cells` cells a side, or the user's mesh if that is 0.
  void load(int cells, ElementKind kind) {
    const bool is_bent = kind == ElementKind::curved;
    if (loaded_ == std::pair(cells, is_bent)) return;
    loaded_ = {cells, is_bent};
    mesh::MeshSettings settings{mesh::MeshFile{request_.mesh_file}, Origin{"the mesh file"}};
    if (cells > 0) settings = {mesh::Box{{{0, 0, 0}, {1, 1, 1}}, {cells, cells, cells}}, Origin{"the box"}};
    part_ = mesh::distribute_mesh(
        [&] { return is_bent ? gently_bent(load_mesh(settings, log_)) : load_mesh(settings, log_); }, ranks_);
  }

  /// Large enough to fill the device and to overflow its caches.
  int box_cells_for(int order) const {
    constexpr double elements_per_gpu = 480'000;
    constexpr double nodes_per_thread = 600'000;
    const double wanted =
        device_->backend() == device::Backend::cuda
            ? elements_per_gpu * device_count_
            : nodes_per_thread * ranks_.sum(omp_get_max_threads()) / element::nodes_per_element(order);
    const double affordable =
        room_bytes_ * ranks_.size() /
        (2.0 * dg::device_bytes_per_element({order, dg::Precision::float64, dg::PipelineKind::fused}));
    return std::max(
        1, static_cast<int>(std::cbrt(std::min(wanted, affordable) / mesh::Box::tetrahedra_per_cell)));
  }

  static std::string describe(const dg::Scheme& scheme) {
    return fmt::format("order {}, {}, {}", scheme.order, name_of(scheme.precision, dg::precision_names),
                       name_of(scheme.pipeline, dg::pipeline_names));
  }

  bool can_run(const dg::Scheme& scheme, ElementKind kind) {
    auto obstacle = ranks_.make_together([&] { return pipeline_obstacle(scheme, *device_); });
    constexpr double usable_share = 0.9;
    const double growth = kind == ElementKind::plain ? 1 : 1.7;  // at most, for weights or for a pole
    if (growth * part_.size() * device_bytes_per_element(scheme) > usable_share * room_bytes_) {
      obstacle = "the mesh does not fit in memory";
    }
    obstacle = ranks_.first_of(obstacle);
    if (obstacle) log_.warn(fmt::format("{} is left out: {}.", describe(scheme), *obstacle));
    return !obstacle;
  }

  SchemeRate measure(const dg::Scheme& scheme, ElementKind kind, const BenchmarkResult& limits) {
    log_.progress("timing " + describe(scheme));
    Log quiet;
    std::optional<dg::Solver> solver;
    device_->reset_peak_bytes();
    ranks_.together([&] {
      solver.emplace(dg::Discretisation(part_,
                                        dg::Media(part_.outline, medium_for(kind, part_.outline), {}, quiet),
                                        scheme, *device_, ranks_));
    });
    solver->connect({}, quiet);
    em::add_terms_of_media_and_walls(*solver, std::nullopt, quiet);
    // Zeros would run faster.
    ranks_.together([&] { set_noise(*solver, [](const mesh::PartElement& /*element*/) { return 1; }); });
    const double step = cautious_time_step(solver->space());
    constexpr double seconds_each = 0.4;
    const simulation::LoopResult loop = simulation::time_steps_for(seconds_each, *solver, step);

    const double floor_rate = 1e-9 * limits.copy_bytes_per_second * field_components *
                              element::nodes_per_element(scheme.order) / floor_bytes(scheme);
    SchemeRate rate{
        scheme,
        kind,
        part_.outline.element_count,
        loop.steps,
        loop.gdof_per_second,
        loop.gdof_per_second / floor_rate,
        limits.single_flops ? std::optional(loop.gdof_per_second / roofline(scheme, limits)) : std::nullopt,
        ranks_.sum(static_cast<double>(device_->peak_bytes()))};
    if (ranks_.size() > 1) {
      for (const std::string& message :
           ranks_.all_gather(parallel::to_message(solver->step_with_timelines(step)))) {
        rate.timelines.push_back(parallel::from_message<std::vector<dg::StageTimeline>>(message));
      }
    }
    return rate;
  }

  const BenchmarkRequest& request_;
  const parallel::Communicator& ranks_;
  Log& log_;
  std::unique_ptr<device::Device> device_;
  double device_count_ = 1;
  double room_bytes_ = 0;  // on the rank with the least
  mesh::MeshPart part_;
  std::optional<std::pair<int, bool>> loaded_;
};

}  // namespace

BenchmarkResult run_benchmark(const BenchmarkRequest& request, const parallel::Communicator& ranks,
                              Log& log) {
  return Benchmark(request, ranks, log).run();
}

}  // namespace curlew::app
