#include "mesh/topology/named_sets.hpp"
#include "particles/particle_case.hpp"
#include "particles/pic/particle_loader.hpp"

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

/// The inward area vector of the face, scaled by the curved element's metric at this point.
Point inward_area(const mesh::MeshPart& part, int index, int face, const Point& place) {
  const mesh::PartElement& element = part.elements[index];
  const Edges<double> edges = edges_of(element.corners);
  const Tensor bending = part.shape(element).deformation(weights_of(place));
  return std::copysign(determinant(bending) / 2, edges.jacobian()) *
         (transposed(inverse(bending)) * edges.scaled_gradient(face));
}

std::vector<Cdf::Interval> areas_of(const Emitter& emitter, const mesh::MeshPart& part) {
  const double unit = 0x1p-48 * std::pow(part.outline.bounds.longest_side(), 2);
  const std::vector<bool> is_named = mesh::sets_named(emitter.surfaces, part.outline.surfaces, "surface");
  std::vector<Cdf::Interval> intervals;
  for (int index = 0; index < part.size(); ++index) {
    for (int face = 0; face < faces_per_element; ++face) {
      if (!is_named[part.elements[index].faces[face].surfaces.value()]) continue;
      const Point area = inward_area(part, index, face, place_on(face, {1.0 / 3, 1.0 / 3, 1.0 / 3}));
      if (dot(area, emitter.momentum.value_or(area)) >= 0) {
        intervals.push_back({index, face, 0, std::llround(norm(area) / unit)});
      }
    }
  }
  return intervals;
}

void emit(MeshParticle& particle, int face, const Emitter& emitter, const ParticleLoader& loader) {
  const Point area = inward_area(loader.part, particle.element, face, particle.place);
  const Point normal = 1 / norm(area) * area;
  // Thermal emission is flux-weighted, so the normal momentum follows a Rayleigh distribution.
  const Point hot = loader.thermal_momentum(particle.id, emitter.temperature, 0);
  const double outwards =
      std::hypot(dot(hot, normal), loader.thermal_momentum(particle.id, emitter.temperature, 1).x);
  particle.momentum = emitter.momentum.value_or(emitter.normal_momentum * normal) + hot +
                      (outwards - dot(hot, normal)) * normal;
}

void emit_from_surfaces(const Emitter& emitter, ParticleLoader& loader) {
  const Cdf cdf(loader.ranks.make_together([&] { return areas_of(emitter, loader.part); }), loader.space);
  loader.ranks.together([&] {
    if (cdf.total == 0) {
      throw InputError(loader.settings.origin,
                       "this direction leads into the mesh from no face of these surfaces. Turn it round.");
    }
    loader.make_in_threads(
        cdf.own.empty() ? 0 : emitter.count, [&](std::int64_t id, std::uint8_t kind, auto& own) {
          const std::array<double, 3> even = loader.quasi_random_point(id);
          const auto at =
              std::min(cdf.total - 1, static_cast<std::int64_t>(even[0] * static_cast<double>(cdf.total)));
          const auto interval = std::ranges::upper_bound(cdf.own, at, {}, &Cdf::Interval::end);
          if (interval == cdf.own.end() || interval->first > at) return;
          const auto [low, high] = std::minmax(even[1], even[2]);
          MeshParticle& particle =
              own.emplace_back(MeshParticle{.place = place_on(interval->face, {low, high - low, 1 - high}),
                                            .id = id,
                                            .element = interval->element,
                                            .kind = kind});
          emit(particle, interval->face, emitter, loader);
          loader.schedule(particle);
        });
  });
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
