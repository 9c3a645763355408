#include "particles/particle_case.hpp"
#include "particles/sources/surface_points.hpp"

namespace curlew::particles {
namespace {

/// Surfaces of a mesh, which emit evenly.
struct Emitter {
  std::vector<GroupName> surfaces;
  std::int64_t count;
  std::optional<Vec3<double>> momentum;
  double normal_momentum;  ///< along the normal, if `momentum` is empty
  double temperature;      ///< in eV
};

void emit_from_surfaces(const Emitter& emitter, ParticleLoader& loader) {
  const auto start = [&](MeshParticle particle, const Point& normal, std::vector<MeshParticle>& starts) {
    // Thermal emission is flux-weighted, so the normal momentum follows a Rayleigh distribution.
    const Point hot = loader.thermal_momentum(particle.id, emitter.temperature, 0);
    const double outwards =
        std::hypot(dot(hot, normal), loader.thermal_momentum(particle.id, emitter.temperature, 1).x);
    particle.momentum = emitter.momentum.value_or(emitter.normal_momentum * normal) + hot +
                        (outwards - dot(hot, normal)) * normal;
    loader.schedule(particle);
    starts.push_back(particle);
  };
  spread_over(emitter.surfaces, emitter.momentum, emitter.count, loader, start);
}

ParticleSourceRecipe read_emitter(const config::Table& table, const std::optional<Species>& species) {
  if (!table.find("count")) {
    throw InputError(table.origin(), R"(give the "count" of particles to emit over the whole run.)");
  }
  const auto energy = table.find("kinetic_energy");
  const Emitter emitter{table["surfaces"].group_names(), read_count(table), read_drift(table, *species),
                        energy ? read_size_of_momentum(*energy, *species) : 0,
                        read_temperature_of(table, *species)};
  return {.count = emitter.count,
          .surfaces = emitter.surfaces,
          .load = std::bind_front(emit_from_surfaces, emitter)};
}

}  // namespace

ParticleSourceType emitting_surfaces() {
  return {.keys = {{.name = "surfaces",
                    .kind = "names or numbers",
                    .help = "The surfaces of the mesh that emit, uniformly over their area.",
                    .excludes = {"density", "position_spread", "momentum_spread", "weight"}}},
          .read = read_emitter,
          .needs_a_mesh = true,
          .needs_a_current = true};
}

}  // namespace curlew::particles
