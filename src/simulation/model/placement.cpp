#include "simulation/model/placement.hpp"

#include <fmt/format.h>
#include <omp.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <thread>

#include "dg/operator/capabilities.hpp"
#include "parallel/threads.hpp"

namespace curlew::simulation {
namespace {

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

/// Returns null unless every rank has a GPU.
std::unique_ptr<device::Device> try_gpus(const Preference<device::Backend>& backend,
                                         const parallel::Communicator& ranks, int rank_on_node, Log& log) {
  device::GpuSearch search = ranks.make_together([&] { return device::open_gpu(rank_on_node); });
  const std::string where = ranks.size() > 1 ? fmt::format("rank {} on {}: ", ranks.rank(), host_name()) : "";
  const auto obstacle = ranks.first_of(search.device ? std::nullopt : std::optional(where + search.obstacle));
  if (!obstacle) return std::move(search.device);

  ranks.together([&] {
    if (!backend.value) return;
    throw InputError(backend.origin,
                     fmt::format(R"(no GPU can be used ({}). Choose "auto" or "cpu".)", *obstacle));
  });
  // A build on a machine without a GPU leaves CUDA out, and its user may not know.
  std::error_code unknown;
  if (device::built_with_cuda || std::filesystem::exists("/dev/nvidiactl", unknown)) {
    log.warn(fmt::format(
        "no GPU can be used ({}), so this runs on the CPU. Choosing the backend \"cpu\" silences this.",
        *obstacle));
  }
  return nullptr;
}

void log_placement(const device::Device& device, const parallel::Communicator& ranks, Log& log) {
  const bool on_cpu = device.backend() == device::Backend::cpu;
  const std::vector<std::string> places = ranks.all_gather(fmt::format(
      "{}, {}{}", host_name(), device.description(), on_cpu ? ", " + dg::cpu_instruction_set() : ""));
  for (std::size_t first = 0, end = 0; first < places.size(); first = end) {
    while (end < places.size() && places[end] == places[first]) ++end;
    const bool is_one = end == first + 1;
    log.info(is_one ? fmt::format("rank {}: {}", first, places[first])
                    : fmt::format("ranks {} to {}, each: {}", first, end - 1, places[first]));
  }
}

void point_out_idle_cores(const parallel::Communicator& node, Log& log) {
  const double used = node.sum(omp_get_max_threads());
  const unsigned present = std::thread::hardware_concurrency();
  if (2 * used < present) {
    log.info(
        fmt::format("threads: {} of this node's {} CPUs are used. \"mpirun --bind-to none\" lets the ranks "
                    "share all that are free.",
                    used, present));
  }
}

}  // namespace

std::unique_ptr<device::Device> choose_device(const Preference<device::Backend>& backend,
                                              const parallel::Communicator& ranks, Log& log,
                                              const std::optional<Seat>& seat) {
  const parallel::Communicator node = ranks.on_this_node();
  if (!seat) share_cores(node);
  std::unique_ptr<device::Device> device =
      backend.value == device::Backend::cpu
          ? nullptr
          : try_gpus(backend, ranks, seat ? seat->rank_on_node : node.rank(), log);
  if (!device) device = device::open_cpu();
  if (device->backend() == device::Backend::cuda) {
    const auto sharers = std::ranges::count(node.all_gather(device->description()), device->description());
    device->set_sharers(std::max(static_cast<int>(sharers), seat ? seat->gpu_sharers : 1));
  }
  log_placement(*device, ranks, log);
  if (device->backend() == device::Backend::cpu && !seat) point_out_idle_cores(node, log);
  return device;
}

Seat take_seat(const Preference<device::Backend>& backend, const parallel::Communicator& ranks) {
  Log quiet;
  return {ranks.on_this_node().rank(), choose_device(backend, ranks, quiet)->sharers()};
}

dg::Scheme choose_scheme(const CaseSettings& whole_case, const device::Device& device,
                         const parallel::Communicator& ranks, Log& log) {
  const SolverSettings& settings = whole_case.solver;
  const bool is_tilted = whole_case.em.incidence.theta != 0;
  dg::Scheme scheme{
      settings.order, settings.precision,
      settings.pipeline.value.value_or(is_tilted ? dg::PipelineKind::split : dg::PipelineKind::fused)};
  scheme.is_bloch = whole_case.em.has_bloch_phase();
  const auto obstacle = ranks.first_of(ranks.make_together([&]() -> std::optional<std::string> {
    if (is_tilted && scheme.pipeline == dg::PipelineKind::fused) return "the cell is lit at an angle";
    return pipeline_obstacle(scheme, device);
  }));
  if (!obstacle) return scheme;

  ranks.together([&] {
    if (!settings.pipeline.value) return;
    throw InputError(settings.pipeline.origin,
                     fmt::format("this pipeline cannot run: {}. Choose \"split\".", *obstacle));
  });
  log.warn(fmt::format("the fused pipeline cannot run ({}), so the slower split one does.", *obstacle));
  scheme.pipeline = dg::PipelineKind::split;
  return scheme;
}

}  // namespace curlew::simulation
