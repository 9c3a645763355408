#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "app/bench/particle_benchmark.hpp"
#include "app/bench/scaling_benchmark.hpp"
#include "core/log.hpp"
#include "parallel/communicator.hpp"
#include "simulation/case.hpp"

namespace curlew::app {

/// The kind of all elements of a timed mesh. `drude` and `lorentz` have one pole.
enum class ElementKind { plain, curved, conducting, drude, lorentz };
inline const std::vector<std::string> element_kind_names{"plain", "curved", "conducting", "drude", "lorentz"};

enum class BenchmarkPart { maxwell, swim, fit, tally, coupled, clusters, scaling };
inline const std::vector<std::string> benchmark_part_names{"maxwell", "swim",     "fit",    "tally",
                                                           "coupled", "clusters", "scaling"};

struct BenchmarkRequest {
  std::filesystem::path mesh_file;  ///< if empty, a box that suits the device
  simulation::Preference<device::Backend> backend;
  std::vector<int> orders;
  std::vector<dg::Precision> precisions;
  std::vector<dg::PipelineKind> pipelines;
  std::vector<dg::IntegratorKind> integrators;
  std::vector<ElementKind> kinds;
  std::vector<BenchmarkPart> parts;
  bool as_json = false;
};

struct SchemeRate {
  dg::Scheme scheme;
  ElementKind kind;
  std::int64_t tetrahedra;
  std::int64_t steps;
  double gdof_per_second;
  double share_of_floor;
  std::optional<double> share_of_roofline;  ///< on the CPU
  double device_bytes;                      ///< over all ranks
  /// The stage timelines of one step on each rank, if there are several ranks.
  std::vector<std::vector<dg::StageTimeline>> timelines;
};

struct BenchmarkResult {
  device::Backend backend;
  std::string device;
  int ranks;
  double copy_bytes_per_second;        ///< read plus written, over all ranks
  std::optional<double> single_flops;  ///< the peak of all ranks, on the CPU; half of it in double
  std::vector<SchemeRate> rates;
  std::vector<ParticleRate> particle_rates;
  std::vector<TallyRate> tally_rates;
  std::vector<CoupledRate> coupled_rates;
  std::optional<ScalingResult> scaling;
};

/// Times the whole time loop, within metal walls, for each scheme and kind of element; the kernels that
/// swim, fit and tally; and the scaling over the ranks. All ranks must call it.
BenchmarkResult run_benchmark(const BenchmarkRequest& request, const parallel::Communicator& ranks, Log& log);

std::string benchmark_as_table(const BenchmarkResult& result);
std::string benchmark_as_json(const BenchmarkResult& result);

}  // namespace curlew::app
