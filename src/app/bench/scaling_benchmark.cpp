#include "app/bench/scaling_benchmark.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/stopwatch.hpp"
#include "core/text.hpp"
#include "device/graph.hpp"
#include "dg/access/noise.hpp"
#include "dg/cfl/time_step.hpp"
#include "dg/halo/halo_exchange.hpp"
#include "mesh/partition/distribute.hpp"
#include "mesh/read/load_mesh.hpp"
#include "simulation/loop/time_loop.hpp"

namespace curlew::app {
namespace {

mesh::MeshSettings box_of(double elements) {
  const auto cells = static_cast<int>(std::lround(std::cbrt(elements / mesh::Box::tetrahedra_per_cell)));
  return {mesh::Box{{{0, 0, 0}, {1, 1, 1}}, {cells, cells, cells}}, Origin{"the box"}};
}

/// A mesh of vacuum within metal walls, on some ranks.
class Vacuum : Immovable {
 public:
  Vacuum(const mesh::MeshSettings& settings, const dg::Scheme& scheme, device::Device& device,
         const parallel::Communicator& ranks)
      : part_(mesh::distribute_mesh([&] { return load_mesh(settings, quiet_); }, ranks)),
        space_(
            ranks.make_together([&] { return dg::Discretisation(part_, media(), scheme, device, ranks); })) {}

  ScalingPoint time_stage() {
    std::optional<dg::Solver> solver;
    space_.ranks.together([&] { solver.emplace(space_); });
    solver->connect({}, quiet_);
    space_.ranks.together(
        [&] { set_noise(*solver, [](const mesh::PartElement& /*element*/) { return 1; }); });
    const simulation::LoopResult loop =
        simulation::time_steps_for(seconds_each, *solver, cautious_time_step(space_));
    const auto stages = loop.steps * dg::Integrator::of(space_.scheme.integrator).stage_count();
    return {space_.ranks.size(), part_.outline.element_count,
            loop.wall_seconds / static_cast<double>(stages)};
  }

  /// Pairs that cannot use the transport go through the host. It is empty if none can.
  std::optional<ExchangeCost> time_exchange(parallel::TransportKind kind, Log& log) {
    return space_.scheme.precision == dg::Precision::float32 ? time_exchange<float>(kind, log)
                                                             : time_exchange<double>(kind, log);
  }

 private:
  static constexpr double seconds_each = 0.2;

  dg::Media media() {
    dg::MaterialSettings everywhere;
    for (const mesh::Group& region : part_.outline.regions.all()) {
      everywhere.regions.emplace_back().number_or_name = region.number;
    }
    return {part_.outline, {everywhere}, {}, quiet_};
  }

  template <class T>
  std::optional<ExchangeCost> time_exchange(parallel::TransportKind kind, Log& log) {
    const dg::HaloSlots slots(part_, 1);
    const auto layout = kernels::FieldLayout::by_element(space_.element.node_count());
    std::optional<dg::HaloExchange<T>> halo;
    device::Buffer<T> fields;
    space_.ranks.together([&] {
      halo.emplace(space_, slots);
      fields = device::Buffer<T>::zeros(space_.device, layout.offset(space_.tiling.slot_count(), 0));
    });
    halo->connect({{kind, parallel::TransportKind::host}}, log);
    if (std::ranges::count(halo->transports(), kind) == 0) return std::nullopt;

    const double seconds = time_repeats(halo->suits_graphs(), [&] {
      halo->pack(0, {fields.data(), layout});
      halo->begin(0, nullptr);
      halo->end(nullptr);
    });
    std::vector<std::string> names;
    for (const parallel::TransportKind each : halo->transports()) {
      names.push_back(name_of(each, parallel::transport_names));
    }
    const auto bytes = part_.shared_faces.size() * space_.element.face_node_count() * sizeof(EH<T>);
    return ExchangeCost{fmt::format("{}", fmt::join(names, "+")),
                        space_.ranks.max(static_cast<double>(bytes)), seconds};
  }

  double time_repeats([[maybe_unused]] bool suits_graphs, const std::function<void()>& work) const {
    constexpr int at_once = 10;
    std::function<void()> queue = [&] {
      for (int i = 0; i < at_once; ++i) work();
    };
    queue();  // kernels are loaded at their first launch
    std::unique_ptr<device::Graph> graph;
    if constexpr (device::built_with_cuda) {
      if (suits_graphs && space_.device.backend() == device::Backend::cuda) {
        graph = device::gpu::capture(space_.device, device::Branching::forked, queue);
        queue = [&] { graph->launch(); };
      }
    }
    const auto time = [&](std::int64_t rounds) {
      space_.device.stream().synchronize();
      space_.ranks.barrier();
      const Stopwatch clock;
      for (std::int64_t round = 0; round < rounds; ++round) queue();
      space_.device.stream().synchronize();
      return space_.ranks.max(clock.seconds()) / static_cast<double>(rounds);
    };
    return time(std::llround(std::clamp(seconds_each / time(1), 1.0, 1e3))) / at_once;
  }

  Log quiet_;
  mesh::MeshPart part_;
  dg::Discretisation space_;
};

}  // namespace

ScalingResult time_scaling(const dg::Scheme& scheme, const std::filesystem::path& mesh_file,
                           device::Device& device, const parallel::Communicator& ranks, Log& log) {
  const double few_elements = device.backend() == device::Backend::cuda ? 1500 : 100;
  const double elements = device.backend() == device::Backend::cuda ? 150'000 : 4000;  // for each rank
  ScalingResult result{scheme};
  Log quiet;
  for (const double each : {few_elements, elements}) {
    Vacuum box(box_of(each * ranks.size()), scheme, device, ranks);
    for (int kind = 0; kind < std::ssize(parallel::transport_names); ++kind) {
      if (const auto cost =
              box.time_exchange(parallel::TransportKind{kind}, each == few_elements ? log : quiet)) {
        result.exchanges.push_back(*cost);
      }
    }
  }

  constexpr int strong_factor = 4;
  const mesh::MeshSettings fixed =
      mesh_file.empty() ? box_of(strong_factor * elements)
                        : mesh::MeshSettings{mesh::MeshFile{mesh_file}, Origin{"the mesh file"}};
  for (int count = 1; count < 2 * ranks.size(); count *= 2) {
    const bool takes_part = ranks.rank() < count;
    const parallel::Communicator some = ranks.split(takes_part ? 0 : 1);
    log.progress("timing " + counted(std::min(count, ranks.size()), "rank", "ranks"));
    ranks.in_subsets([&] {
      if (!takes_part) return;
      result.strong.push_back(Vacuum(fixed, scheme, device, some).time_stage());
      result.weak.push_back(Vacuum(box_of(elements * some.size()), scheme, device, some).time_stage());
    });
  }
  const auto rate_of = [](const ScalingPoint& point) {
    return static_cast<double>(point.tetrahedra) / point.stage_seconds / point.ranks;
  };
  for (std::vector<ScalingPoint>* points : {&result.strong, &result.weak}) {
    for (ScalingPoint& point : *points) point.efficiency = rate_of(point) / rate_of(points->front());
  }
  return result;
}

}  // namespace curlew::app
