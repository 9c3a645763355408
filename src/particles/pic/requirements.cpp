#include "particles/pic/requirements.hpp"

#include "particles/particle_case.hpp"
#include "particles/pic/snapshots.hpp"
#include "particles/push/particle_record.hpp"

namespace curlew::particles {

config::Requirements requirements_in_a_mesh(const ParticleSettings& set, double count) {
  config::Requirements needs = requirements_of(set, count);
  needs.results.insert(needs.results.end(), {{set.name + "_hits.csv"}, {set.name + "_walls.vtp"}});
  needs.checkpoint_bytes = count * sizeof(MeshParticle);
  // The host holds each particle before its injection and after its end. The sort needs a second copy.
  needs.host_bytes = count * (sizeof(MeshParticle) + sizeof(ParticleRecord));
  // The number in flight is unknown for an emitted current, but loading it takes as much on the host.
  (set.current ? needs.host_bytes : needs.device_bytes) += 2 * count * sizeof(MeshParticle);
  return needs;
}

config::ResultFile snapshot_file(const std::string& monitor, double frames,
                                 const std::vector<ParticleSettings>& sets, const config::RunSize& size) {
  // Particles may start late or end early, so only those that fill the model are sure to be in a frame.
  double shown = 0;
  for (std::size_t set = 0; set < size.particles.size(); ++set) {
    if (std::holds_alternative<Cloud>(sets[set].source)) shown += size.particles[set];
  }
  return {snapshots_name(monitor) + ".pvd",
          frames * (config::point_bytes(std::min(shown, 1e6), 15) + config::frame_index_bytes)};
}

}  // namespace curlew::particles
