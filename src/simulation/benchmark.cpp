#include "simulation/benchmark.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>

#include "core/stopwatch.hpp"
#include "core/text.hpp"
#include "maxwell/capabilities.hpp"
#include "maxwell/initial_fields.hpp"
#include "maxwell/time_step.hpp"
#include "mesh/distribute.hpp"
#include "mesh/load_mesh.hpp"
#include "simulation/placement.hpp"
#include "simulation/time_loop.hpp"

namespace curlew {
namespace {

/// The median of several copies, which all ranks make at once.
double measure_copy_bandwidth(Device& device, const Communicator& ranks, double room_bytes) {
  const double wanted = device.backend() == Backend::cuda ? 2e9 : 1e8 * omp_get_max_threads();
  const auto bytes = static_cast<std::size_t>(std::min(wanted, room_bytes / 4));
  Buffer<char> from;
  Buffer<char> to;
  ranks.together([&] {
    from = Buffer<char>(device, bytes);
    to = Buffer<char>::zeros(device, bytes);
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

/// What a stage must move for each element: the fields and the residual, in and out, and nine numbers of
/// geometry and four neighbours.
double floor_bytes(const Scheme& scheme) {
  return 4.0 * field_bytes_per_element(scheme) + 9 * real_bytes(scheme.precision) + 16;
}

class Benchmark {
 public:
  Benchmark(const BenchmarkRequest& request, const Communicator& ranks, Log& log)
      : request_(request), ranks_(ranks), log_(log), device_(choose_device(request.backend, ranks, log)) {
    // Ranks that report one device share its memory.
    const Communicator node = ranks.on_this_node();
    const std::vector<std::string> devices = node.all_gather(device_->description());
    const auto sharers = device_->backend() == Backend::cpu
                             ? node.size()
                             : std::count(devices.begin(), devices.end(), device_->description());
    device_count_ = ranks.sum(1 / static_cast<double>(sharers));
    room_bytes_ = -ranks.max(-static_cast<double>(device_->free_bytes()) / static_cast<double>(sharers));
  }

  BenchmarkResult run() {
    if (!request_.mesh_file.empty()) load({MeshFile{request_.mesh_file}, Origin{"the mesh file"}});
    BenchmarkResult result{device_->backend(),
                           device_->description(),
                           ranks_.size(),
                           measure_copy_bandwidth(*device_, ranks_, room_bytes_),
                           {}};
    for (const int order : request_.orders) {
      if (request_.mesh_file.empty()) use_box_for(order);
      for (const Precision precision : request_.precisions) {
        for (const PipelineKind pipeline : request_.pipelines) {
          const Scheme scheme{order, precision, pipeline};
          if (can_run(scheme)) result.rates.push_back(measure(scheme, result.copy_bytes_per_second));
        }
      }
    }
    return result;
  }

 private:
  void load(const MeshSettings& mesh) {
    part_ = distribute_mesh([&] { return load_mesh(mesh, log_); }, ranks_);
  }

  /// Large enough to fill the device and to overflow its caches.
  void use_box_for(int order) {
    constexpr double elements_per_gpu = 480'000;
    constexpr double nodes_per_thread = 600'000;
    const double wanted =
        device_->backend() == Backend::cuda
            ? elements_per_gpu * device_count_
            : nodes_per_thread * ranks_.sum(omp_get_max_threads()) / nodes_per_element(order);
    const double affordable =
        room_bytes_ * ranks_.size() /
        (2.0 * device_bytes_per_element({order, Precision::float64, PipelineKind::fused}));
    const int cells =
        std::max(1, static_cast<int>(std::cbrt(std::min(wanted, affordable) / Box::tetrahedra_per_cell)));
    if (cells != box_cells_) load({Box{{{0, 0, 0}, {1, 1, 1}}, {cells, cells, cells}}, Origin{"the box"}});
    box_cells_ = cells;
  }

  static std::string describe(const Scheme& scheme) {
    return fmt::format("order {}, {}, {}", scheme.order, name_of(scheme.precision, precision_names),
                       name_of(scheme.pipeline, pipeline_names));
  }

  bool can_run(const Scheme& scheme) {
    auto obstacle = ranks_.make_together([&] { return pipeline_obstacle(scheme, *device_); });
    constexpr double usable_share = 0.9;
    if (1.0 * part_.size() * device_bytes_per_element(scheme) > usable_share * room_bytes_) {
      obstacle = "the mesh does not fit in memory";
    }
    obstacle = ranks_.first_of(obstacle);
    if (obstacle) log_.warn(fmt::format("{} is left out: {}.", describe(scheme), *obstacle));
    return !obstacle;
  }

  SchemeRate measure(const Scheme& scheme, double bandwidth) {
    log_.progress("timing " + describe(scheme));
    Log quiet;
    std::optional<Solver> solver;
    device_->reset_peak_bytes();
    ranks_.together([&] {
      solver.emplace(Discretisation(part_, Media(part_.outline, {}, {}, quiet), scheme, *device_, ranks_));
      set_noise(*solver, [](const PartElement& /*element*/) { return 1; });  // zeros would run faster
    });

    const double step = cautious_time_step(solver->space());
    constexpr double seconds_each = 0.4;
    const LoopResult loop = time_steps_for(seconds_each, *solver, step);

    const double floor_rate =
        1e-9 * bandwidth * field_components * nodes_per_element(scheme.order) / floor_bytes(scheme);
    SchemeRate rate{scheme,
                    part_.outline.element_count,
                    loop.steps,
                    loop.gdof_per_second,
                    loop.gdof_per_second / floor_rate,
                    ranks_.sum(static_cast<double>(device_->peak_bytes())),
                    {}};
    if (ranks_.size() > 1) rate.timelines = ranks_.all_gather(solver->step_with_timelines(step));
    return rate;
  }

  const BenchmarkRequest& request_;
  const Communicator& ranks_;
  Log& log_;
  std::unique_ptr<Device> device_;
  double device_count_ = 1;
  double room_bytes_ = 0;  // on the rank with the least
  MeshPart part_;
  int box_cells_ = 0;
};

}  // namespace

BenchmarkResult run_benchmark(const BenchmarkRequest& request, const Communicator& ranks, Log& log) {
  return Benchmark(request, ranks, log).run();
}

}  // namespace curlew
