#include "coupling/requirements.hpp"

#include "particles/particle_case.hpp"

#include "coupling/cluster_set.hpp"
#include "coupling/snapshots.hpp"
#include "physics/cluster_motion.hpp"

namespace curlew {

Requirements requirements_in_a_mesh(const ParticleSettings& set, double count) {
  Requirements needs = requirements_of(set, count);
  needs.results.insert(needs.results.end(), {{set.name + "_hits.csv"}, {set.name + "_walls.vtp"}});
  needs.checkpoint_bytes = count * sizeof(MeshParticle);
  // The host holds each particle before its injection and after its end. The sort needs a second copy.
  needs.host_bytes = count * (sizeof(MeshParticle) + sizeof(ParticleRecord));
  // The number in flight is unknown for an emitted current, but loading it takes as much on the host.
  (set.current ? needs.host_bytes : needs.device_bytes) += 2 * count * sizeof(MeshParticle);
  return needs;
}

ResultFile snapshot_file(const std::string& monitor, double frames, const std::vector<ParticleSettings>& sets,
                         const RunSize& size) {
  // Particles may start late or end early, so only those that fill the model are sure to be in a frame.
  double shown = 0;
  for (std::size_t set = 0; set < size.particles.size(); ++set) {
    if (std::holds_alternative<Cloud>(sets[set].source)) shown += size.particles[set];
  }
  return {snapshots_name(monitor) + ".pvd",
          frames * (point_bytes(std::min(shown, 1e6), 15) + frame_index_bytes)};
}

Requirements requirements_of(const ClusterSettings& set, const RunSize& size) {
  const auto count = static_cast<double>(set.count), sites = count * static_cast<double>(set.sites.size());
  const double site_bytes = size.real_bytes == sizeof(double) ? sizeof(Site<double>) : sizeof(Site<float>);
  const double state = count * sizeof(ClusterHead) + sites * site_bytes;
  const double rows = set.every ? size.instants(set.every) : 0, table = table_bytes(sites, 8);
  Requirements needs{.name = in_quotes(set.name),
                     .remedy = rows > sites ? R"(a longer "every")" : "fewer clusters",
                     .results = {{set.name + ".csv", table}, {set.name + "_means.csv", table_bytes(rows, 9)}},
                     .checkpoint_bytes = state + table_bytes(rows, 9),
                     .device_bytes = state + count * sizeof(ClusterReading),
                     .host_bytes = state,
                     .root_bytes = sites * sizeof(SiteRecord) + 2 * table,
                     .is_comparable = true};
  if (set.has_trajectories) needs.results.push_back({set.name + ".vtp"});
  return needs;
}

Dataset dataset_of(const ClusterSettings& set) {
  const auto means = [](const Dataset& result) {
    const ResultTable table(result.folder, result.name + "_means");
    return std::vector<Figure>{
        line_chart(table, time_axis,
                   {"mean dipole", "C m", {"dipole_x_C_m", "dipole_y_C_m", "dipole_z_C_m"}}),
        line_chart(table, time_axis, {"temperature", "K", {"temperature_K"}})};
  };
  return {.name = set.name,
          .variables = {{"position", "m", {"x_m", "y_m", "z_m"}, "position_m", false}},
          .own_figures = means};
}

}  // namespace curlew
