#include "simulation/model/scaling_model.hpp"

#include <cmath>

#include "core/eh.hpp"
#include "element/node_counts.hpp"

namespace curlew::simulation {
namespace {

/// In single precision, by order: field values a second on an H100, and on one core of an EPYC.
constexpr std::array gpu_rates{139e9, 152e9, 160e9, 132e9, 116e9, 104e9, 87e9, 62e9};
constexpr std::array cpu_rates{0.35e9, 0.36e9, 0.35e9, 0.30e9, 0.22e9, 0.17e9, 0.13e9, 0.10e9};

/// The shared faces of the worst of so many parts, fitted to METIS's partitions of a ball.
double faces_of(double elements_each, double parts) {
  return 4.8 * (1 - std::pow(parts, -0.39)) * std::pow(elements_each, 2.0 / 3);
}

}  // namespace

ScalingModel::ScalingModel(device::Backend backend, const dg::Scheme& scheme, int ranks_per_node,
                           double element_cost)
    : ranks_per_node_(ranks_per_node) {
  const bool is_gpu = backend == device::Backend::cuda;
  const double bytes = real_bytes(scheme.precision);
  const double face_bytes = field_components * element::nodes_per_face(scheme.order) * bytes;
  const double plain_seconds = field_components * element::nodes_per_element(scheme.order) * bytes / 4 /
                               (is_gpu ? gpu_rates : cpu_rates)[scheme.order - 1];
  launch_seconds_ = is_gpu ? 5.3e-6 : 1e-6;
  element_seconds_ = element_cost * plain_seconds;
  packing_seconds_ = (is_gpu ? 0.5 : 0.2) * plain_seconds;
  node_ = is_gpu ? Link{6e-6, face_bytes / 60e9} : Link{3e-6, face_bytes / 5e9};
  network_ = is_gpu ? Link{25e-6, face_bytes / 25e9} : Link{10e-6, face_bytes / 1e9};
}

double ScalingModel::stage_seconds(const StageLoad& load) const {
  const double faces = load.node_faces + load.network_faces;
  if (faces == 0) return launch_seconds_ + load.elements * element_seconds_;
  const double boundary = std::min(load.elements, faces);
  const double interior =
      launch_seconds_ + (load.elements - boundary) * element_seconds_ + faces * packing_seconds_;
  const double exchange = node_.seconds(load.node_faces) + network_.seconds(load.network_faces);
  return std::max(interior, exchange) + launch_seconds_ + boundary * element_seconds_;
}

StageLoad ScalingModel::typical_load(double elements, int ranks, int columns) const {
  const double all = faces_of(elements / ranks, ranks);
  const double nodes = std::max(1.0, 1.0 * ranks / ranks_per_node_);
  const double network = std::min(all, faces_of(elements / nodes, nodes) / ranks_per_node_);
  return {columns * elements / ranks, columns * (all - network), columns * network};
}

double ScalingModel::step_seconds(const mesh::MeshOutline& mesh, int ranks, int columns) const {
  const int levels = mesh.level_count();
  double seconds = 0, due = 0;
  for (int level = 0; level < levels; ++level) {
    due += static_cast<double>(levels == 1 ? mesh.element_count : mesh.elements_in_level[level]);
    // So many sub-steps have this as their coarsest level.
    const double sub_steps = std::ldexp(1, std::max(levels - 2 - level, 0));
    seconds += sub_steps * stage_seconds(typical_load(due, ranks, columns));
  }
  return seconds;
}

}  // namespace curlew::simulation
