#include "dg/operator/capabilities.hpp"

#include "core/stopwatch.hpp"
#include "cpu/tile_kernels.hpp"
#include "cuda/fused_kernel.hpp"
#include "dg/operator/integrator.hpp"

namespace curlew::dg {

std::optional<std::string> pipeline_obstacle(const Scheme& scheme, const device::Device& device) {
  if constexpr (device::built_with_cuda) {
    if (device.backend() == device::Backend::cuda && scheme.pipeline == PipelineKind::fused) {
      return scheme.precision == Precision::float32
                 ? kernels::gpu::FusedKernel<float>::obstacle(scheme.order)
                 : kernels::gpu::FusedKernel<double>::obstacle(scheme.order);
    }
  }
  return std::nullopt;
}

std::string cpu_instruction_set() { return kernels::cpu::best_instruction_set().name; }

double cpu_single_flops() {
  double best = 0;
  constexpr int attempts = 30;  // about half a second, to outlast other load on the machine
  for (int attempt = 0; attempt < attempts; ++attempt) {
    const Stopwatch clock;
    double flops = 0;
#pragma omp parallel reduction(+ : flops)
    flops += kernels::cpu::best_instruction_set().multiply_and_add(5'000'000);
    best = std::max(best, flops / clock.seconds());
  }
  return best;
}

int field_bytes_per_element(const Scheme& scheme) {
  return field_components * element::nodes_per_element(scheme.order) * real_bytes(scheme.precision);
}

int device_bytes_per_element(const Scheme& scheme) {
  constexpr int link_bytes = faces_per_element * sizeof(kernels::FaceLink);
  const int copies =
      scheme.pipeline == PipelineKind::split || Integrator::of(scheme.integrator).has_residual() ? 3 : 2;
  return copies * field_bytes_per_element(scheme) +
         kernels::ElementRows::count * real_bytes(scheme.precision) + link_bytes;
}

}  // namespace curlew::dg
