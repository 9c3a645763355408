#include "simulation/model/memory_room.hpp"

#include <fmt/format.h>

#include "core/eh.hpp"
#include "core/text.hpp"
#include "dg/cfl/element_cost.hpp"
#include "dg/operator/capabilities.hpp"
#include "element/node_counts.hpp"
#include "particles/push/mesh_particle.hpp"
#include "simulation/case_requirements.hpp"

namespace curlew::simulation {
namespace {

parallel::Communicator sharers_of(const device::Device& device, const parallel::Communicator& ranks) {
  const parallel::Communicator node = ranks.on_this_node();
  const std::vector<std::string> all =
      node.all_gather(device.backend() == device::Backend::cuda ? device.description() : "");
  return node.split(static_cast<int>(std::find(all.begin(), all.end(), all[node.rank()]) - all.begin()));
}

double bytes_of(const config::Requirements& feature) {
  return feature.device_bytes + feature.host_bytes + feature.root_bytes;
}

/// Names the feature that takes the most, unless that is a small part of what is needed.
std::string other_remedy(double needed, const std::vector<config::Requirements>& features) {
  const auto largest = std::ranges::max_element(features, {}, bytes_of);
  if (largest == features.end() || 3 * bytes_of(*largest) < needed) {
    return "a lower order, single precision or a coarser mesh";
  }
  return fmt::format("{}, since {} takes {}", largest->remedy, largest->name,
                     format_quantity(bytes_of(*largest), "B"));
}

/// Particles read two copies of the fields, and a two-way current takes as much again.
double coupling_bytes_per_element(const CaseSettings& settings, const dg::Scheme& scheme) {
  const std::vector<particles::ParticleSettings>& sets = settings.particles;
  const bool drives = settings.particles_drive_the_field();
  const double users = static_cast<double>(settings.clusters.size()) + (sets.empty() ? 0 : 1);
  return users * sizeof(particles::ParticleElement<double>) +
         2 * (users + (drives ? 1 : 0)) * field_bytes_per_element(scheme);
}

/// What one column of the fields takes on this rank.
double column_bytes(const CaseSettings& settings, const mesh::MeshPart& part, const dg::Media& media,
                    const dg::Scheme& scheme) {
  const double face_bytes =
      field_components * element::nodes_per_face(scheme.order) * real_bytes(scheme.precision);
  double own = face_bytes * static_cast<double>(2 * part.shared_faces.size() + part.wrapped_faces.size()) +
               coupling_bytes_per_element(settings, scheme) * part.size();
  // Curved elements store separate weights for E and H if any others near them do.
  const bool has_corrected = part.has_corrected_elements();
  for (const mesh::PartElement& element : part.elements) {
    dg::ElementKind kind = dg::ElementKind::of(element);
    kind.is_corrected = kind.is_corrected || (kind.is_curved && has_corrected);
    own += element_bytes(media.material(element.regions), kind, scheme);
  }
  return own;
}

}  // namespace

MemoryRoom::MemoryRoom(const device::Device& device, parallel::Communicator ranks)
    : ranks_(std::move(ranks)),
      sharers_(sharers_of(device, ranks_)),
      is_gpu_(device.backend() == device::Backend::cuda),
      own_bytes_(static_cast<double>(sharers_.min(
          ranks_.make_together([&] { return static_cast<std::int64_t>(device.free_bytes()); })))),
      least_bytes_(-ranks_.max(-own_bytes_)),
      all_bytes_(ranks_.sum(sharers_.is_root() ? own_bytes_ : 0)),
      devices_(static_cast<int>(ranks_.sum(sharers_.is_root() ? 1 : 0))) {}

void MemoryRoom::refuse(double needed, const std::string& detail,
                        const std::vector<config::Requirements>& features) const {
  constexpr double for_halos_and_monitors = 1.1;
  const char* const kind = is_gpu_ ? "GPU" : "node";
  throw Error(
      fmt::format("too little memory: the run needs {}{}, and has {} free on {}. {:.0f} such {}s would do. "
                  "So might {}.",
                  format_quantity(needed, "B"), detail, format_quantity(all_bytes_, "B"),
                  counted(devices_, kind, kind + std::string("s")),
                  std::max(devices_ + 1.0, std::ceil(for_halos_and_monitors * needed / least_bytes_)), kind,
                  other_remedy(needed, features)));
}

void MemoryRoom::check_least(const CaseSettings& settings, double elements) const {
  const SolverSettings& solver = settings.solver;
  const dg::Scheme scheme{solver.order, solver.precision,
                          solver.pipeline.value.value_or(dg::PipelineKind::fused),
                          solver.integrator.value.value_or(dg::IntegratorKind::linear54)};
  // The cheapest medium gives a lower bound.
  double each = settings.em.materials.empty() ? dg::element_bytes({}, {}, scheme) : Bounds::infinity;
  for (const dg::MaterialSettings& own : settings.em.materials) {
    each = std::min(each, element_bytes(own.material, {}, scheme));
  }
  const std::vector<config::Requirements> features = requirements_of(settings, known_size(settings));
  double needed = elements * (each + coupling_bytes_per_element(settings, scheme));
  for (const config::Requirements& feature : features) {
    needed += is_gpu_ ? feature.device_bytes : bytes_of(feature);
  }
  if (needed > all_bytes_) refuse(needed, settings.em.materials.size() > 1 ? " or more" : "", features);
}

void MemoryRoom::check(const CaseSettings& settings, const mesh::MeshPart& part, const dg::Media& media,
                       const dg::Scheme& scheme, const std::vector<config::SinkSize>& sinks,
                       int groups) const {
  check(settings, scheme.columns * column_bytes(settings, part, media, scheme), groups * scheme.columns,
        sinks);
}

int MemoryRoom::columns_that_fit(const CaseSettings& settings, const mesh::MeshPart& part,
                                 const dg::Media& media, const dg::Scheme& scheme,
                                 const std::vector<config::SinkSize>& sinks) const {
  // The DFTs on a monitor's own surface are not forecast, so each monitor with a DFT gets an allowance.
  constexpr double for_a_dft = 1e9, usable_share = 0.8, plenty = 1e6;
  config::RunSize size = known_size(settings);
  size.elements = static_cast<double>(part.outline.element_count);
  size.sinks = sinks;
  double own = column_bytes(settings, part, media, scheme);
  for (const config::Requirements& feature : requirements_of(settings, size)) {
    if (feature.ending == config::Ending::after_decay) {
      own += (for_a_dft + std::max(feature.checkpoint_bytes, feature.device_bytes)) / ranks_.size();
    }
    if (feature.ending == config::Ending::after_trials) {
      own += scheme.parts() * feature.device_bytes / ranks_.size();
    }
  }
  const double columns = std::clamp(usable_share * own_bytes_ / sharers_.sum(own), 1.0, plenty);
  return static_cast<int>(ranks_.min(static_cast<std::int64_t>(columns)));
}

void MemoryRoom::check(const CaseSettings& settings, double mesh_bytes, int columns,
                       const std::vector<config::SinkSize>& sinks) const {
  const std::vector<config::Requirements> features = ranks_.make_together([&] {
    config::RunSize size = known_size(settings);
    size.columns = columns;
    size.sinks = sinks;
    return requirements_of(settings, size);
  });
  // This rank's shares. On the CPU, the device's includes the host's.
  double own = mesh_bytes, on_host = 0;
  for (const config::Requirements& feature : features) {
    const double host_bytes =
        feature.host_bytes / ranks_.size() + (ranks_.is_root() ? feature.root_bytes : 0);
    own += feature.device_bytes / ranks_.size() + (is_gpu_ ? 0 : host_bytes);
    on_host += host_bytes;
  }
  const double on_device = sharers_.sum(own), needed = ranks_.sum(own);
  ranks_.together([&] {
    if (on_device <= own_bytes_) return;
    refuse(needed,
           devices_ == 1 ? ""
                         : fmt::format(" (with {} where rank {} has {})", format_quantity(on_device, "B"),
                                       ranks_.rank(), format_quantity(own_bytes_, "B")),
           features);
  });
  if (!is_gpu_) return;

  const double on_node = ranks_.on_this_node().sum(on_host);
  ranks_.together([&] {
    const auto free = static_cast<double>(device::free_host_bytes());
    if (on_node <= free) return;
    throw Error(fmt::format(
        "too little memory: the run needs {} on the host of rank {}, which has {} free. Larger nodes would "
        "do. So might {}.",
        format_quantity(on_node, "B"), ranks_.rank(), format_quantity(free, "B"), other_remedy(0, features)));
  });
}

}  // namespace curlew::simulation
