#include "mesh/topology/named_sets.hpp"
#include "particles/container/particle_loader.hpp"
#include "particles/particle_case.hpp"

namespace curlew::particles {
namespace {

/// Regions of a mesh, filled evenly.
struct Cloud {
  std::vector<GroupName> regions;
  std::int64_t count;
  Formula density;                ///< per m³
  double temperature;             ///< in eV
  std::vector<Formula> velocity;  ///< three components, or empty to use `momentum`
  Vec3<double> momentum{};
};

void fill_in(MeshParticle& particle, double volume_ratio, const Cloud& cloud, const ParticleLoader& loader) {
  std::array<double, 3> even = loader.quasi_random_point(particle.id);
  std::sort(even.begin(), even.end());
  particle.place = {even[0], even[1] - even[0], even[2] - even[1]};
  const element::Shape shape = loader.part.shape(loader.part.elements[particle.element]);
  const Point position = shape.position(weights_of(particle.place));
  const double density = cloud.density(position, 0);
  if (!(density >= 0 && std::isfinite(density))) {
    throw InputError(cloud.density.origin(),
                     fmt::format("the density is {} at {} m. It must be finite, and not negative.", density,
                                 format_point(position)));
  }
  particle.weight *= density * determinant(shape.deformation(weights_of(particle.place))) / volume_ratio;
  particle.momentum = cloud.momentum;
  if (const std::vector<Formula>& v = cloud.velocity; !v.empty()) {
    const Point beta = 1 / si::c0 * Point{v[0](position, 0), v[1](position, 0), v[2](position, 0)};
    if (!(norm(beta) < 1)) {
      throw InputError(v[0].origin(),
                       fmt::format("the speed at {} m is not below that of light.", format_point(position)));
    }
    particle.momentum = loader.settings.species.value().mass / std::sqrt(1 - dot(beta, beta)) * beta;
  }
  particle.momentum = particle.momentum + loader.thermal_momentum(particle.id, cloud.temperature, 0);
}

void fill_regions(const Cloud& cloud, ParticleLoader& loader) {
  const mesh::MeshPart& part = loader.part;
  const double unit = 0x1p-60 * std::pow(part.outline.bounds.longest_side(), 3);
  std::vector<Cdf::Interval> volumes;
  std::vector<double> volume_ratios;  // each element's volume over that of its affine element
  loader.ranks.together([&] {
    const std::vector<bool> is_named = mesh::sets_named(cloud.regions, part.outline.regions, "region");
    volume_ratios.assign(part.size(), 1);
    for (int index = 0; index < part.size(); ++index) {
      const mesh::PartElement& element = part.elements[index];
      if (!is_named[element.regions.value()]) continue;
      const double volume = element.curved_shape >= 0 ? part.curved_shapes[element.curved_shape].volume()
                                                      : volume_of(element.corners);
      volume_ratios[index] = volume / volume_of(element.corners);
      volumes.push_back({index, 0, 0, std::llround(volume / unit)});
    }
  });
  const Cdf cdf(std::move(volumes), loader.space);
  const double per_unit = static_cast<double>(cloud.count) / static_cast<double>(cdf.total);
  const auto id_at = [&](std::int64_t place) { return std::llround(per_unit * static_cast<double>(place)); };
  loader.ranks.together([&] {
    loader.make_in_threads(std::ssize(cdf.own), [&](std::int64_t i, std::uint8_t kind, auto& own) {
      const Cdf::Interval& interval = cdf.own[i];
      for (std::int64_t id = id_at(interval.first); id < id_at(interval.end); ++id) {
        MeshParticle& particle = own.emplace_back(
            MeshParticle{.weight = unit / per_unit, .id = id, .element = interval.element, .kind = kind});
        fill_in(particle, volume_ratios[interval.element], cloud, loader);
      }
    });
  });
}

ParticleSourceRecipe read_cloud(const config::Table& table, const std::optional<Species>& species) {
  constexpr Quantity a_density{{.metre = -3}, "a number in a volume", "m^-3 or cm^-3"};
  Cloud cloud{table["regions"].group_names(), read_count(table), read_formula(table["density"], a_density),
              read_temperature_of(table, *species)};
  if (!table.find("count")) {
    throw InputError(
        table.origin(),
        R"(give the "count" of particles to fill the regions with: 100 for each element is usual.)");
  }
  if (table.find("kinetic_energy")) table["direction"].direction();
  if (const auto velocity = table.find("velocity")) {
    cloud.velocity = velocity->three_formulas(a_speed);
  } else {
    cloud.momentum = read_drift(table, *species).value_or(Point{});
  }
  const auto refuse_time = [](const Formula& formula) {
    if (formula.depends_on_time()) {
      throw InputError(formula.origin(),
                       "regions are filled once, at the start, so this cannot depend on t.");
    }
  };
  refuse_time(cloud.density);
  std::ranges::for_each(cloud.velocity, refuse_time);
  return {.count = cloud.count, .fills_the_model = true, .load = std::bind_front(fill_regions, cloud)};
}

}  // namespace

ParticleSourceType filled_regions() {
  return {.keys = {{.name = "regions",
                    .kind = "names or numbers",
                    .help = "The regions of the mesh to fill uniformly.",
                    .excludes = {"surfaces", "current", "position_spread", "momentum_spread", "weight"}},
                   {"density", "formula", "The number density in `regions`, per m³. It sets the weights."}},
          .read = read_cloud,
          .needs_a_mesh = true};
}

}  // namespace curlew::particles
