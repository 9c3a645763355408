#include "simulation/placement.hpp"

#include <fmt/format.h>
#include <omp.h>
#include <unistd.h>

#include <array>
#include <thread>

#include "maxwell/capabilities.hpp"
#include "parallel/mpi_session.hpp"
#include "parallel/threads.hpp"

namespace curlew {
namespace {

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

/// Returns null unless every rank has a GPU.
std::unique_ptr<Device> try_gpus(const Preference<Backend>& backend, const Communicator& ranks,
                                 int rank_on_node, Log& log) {
  GpuSearch search = ranks.make_together([&] { return open_gpu(rank_on_node); });
  const std::string where = ranks.size() > 1 ? fmt::format("rank {} on {}: ", ranks.rank(), host_name()) : "";
  const auto obstacle = ranks.first_of(search.device ? std::nullopt : std::optional(where + search.obstacle));
  if (!obstacle) return std::move(search.device);

  ranks.together([&] {
    if (!backend.value) return;
    throw InputError(backend.origin,
                     fmt::format(R"(no GPU can be used ({}). Choose "auto" or "cpu".)", *obstacle));
  });
  if (built_with_cuda) {
    log.warn(fmt::format(
        "no GPU can be used ({}), so this runs on the CPU. Choosing the backend \"cpu\" silences this.",
        *obstacle));
  }
  return nullptr;
}

void log_placement(const Device& device, const Communicator& ranks, Log& log) {
  const bool on_cpu = device.backend() == Backend::cpu;
  const std::vector<std::string> places = ranks.all_gather(
      fmt::format("{}, {}{}", host_name(), device.description(), on_cpu ? ", " + cpu_instruction_set() : ""));
  for (std::size_t first = 0, end = 0; first < places.size(); first = end) {
    while (end < places.size() && places[end] == places[first]) ++end;
    const bool is_one = end == first + 1;
    log.info(is_one ? fmt::format("rank {}: {}", first, places[first])
                    : fmt::format("ranks {} to {}, each: {}", first, end - 1, places[first]));
  }
  if (!on_cpu && ranks.size() > 1) {
    log.info(mpi_takes_gpu_buffers()
                 ? "halo: sent from GPU memory, since MPI is CUDA-aware"
                 : "halo: staged in pinned memory, since MPI is not known to be CUDA-aware");
  }
}

void point_out_idle_cores(const Communicator& node, Log& log) {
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

std::unique_ptr<Device> choose_device(const Preference<Backend>& backend, const Communicator& ranks,
                                      Log& log) {
  const Communicator node = ranks.on_this_node();
  share_cores(node);
  std::unique_ptr<Device> device =
      backend.value == Backend::cpu ? nullptr : try_gpus(backend, ranks, node.rank(), log);
  if (!device) device = open_cpu();
  log_placement(*device, ranks, log);
  if (device->backend() == Backend::cpu) point_out_idle_cores(node, log);
  return device;
}

Scheme choose_scheme(const SolverSettings& settings, bool has_general_elements, const Device& device,
                     const Communicator& ranks, Log& log) {
  Scheme scheme{settings.order, settings.precision, settings.pipeline.value.value_or(PipelineKind::fused)};
  const auto obstacle = ranks.first_of(
      ranks.make_together([&] { return pipeline_obstacle(scheme, device, has_general_elements); }));
  if (!obstacle) return scheme;

  ranks.together([&] {
    if (!settings.pipeline.value) return;
    throw InputError(settings.pipeline.origin,
                     fmt::format("this pipeline cannot run: {}. Choose \"split\".", *obstacle));
  });
  log.warn(fmt::format("the fused pipeline cannot run ({}), so the slower split one does.", *obstacle));
  scheme.pipeline = PipelineKind::split;
  return scheme;
}

}  // namespace curlew
