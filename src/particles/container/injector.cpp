#include "particles/container/injector.hpp"

#include "particles/container/particle_loader.hpp"
#include "particles/fields/mode_coverage.hpp"
#include "particles/tracking/swim_rules.hpp"

namespace curlew::particles {

void put_at(const mesh::PointInElement& point, MeshParticle& particle) {
  Barycentric weights = point.weights;
  for (double& weight : weights) weight = std::max(weight, 0.0);
  particle.place =
      1 / std::reduce(weights.begin(), weights.end()) * Point{weights[1], weights[2], weights[3]};
  particle.element = point.element.value();
}

Injector::Injector(const PicSetup& setup) : setup_(setup) {
  setup.space.ranks.together([&] { require_modes_near(setup.space.part.outline.bounds, setup.applied); });
  load_sets(false, {});
}

void Injector::schedule(const monitors::TimeGrid& grid) {
  load_sets(true, grid);
  sort_latest_first();
}

void Injector::load_sets(bool with_currents, const monitors::TimeGrid& grid) {
  for (int set = 0; set < std::ssize(setup_.sets); ++set) {
    if (setup_.sets[set].current.has_value() != with_currents) continue;
    ParticleLoader(setup_, set, grid, loaded_).load();
  }
  // The tracking volume of [swim] may be smaller than the mesh.
  const std::vector<Plane<double>> planes = planes_of<double>(setup_.swim);
  const TrackEnds<double> ends = rules_of(setup_.swim, setup_.applied, planes.data()).ends;
  if (ends.walls == 0 && std::isinf(ends.radius)) return;
  std::erase_if(loaded_.inside, [&](const MeshParticle& particle) {
    const ParticleRecord record = record_of(particle, SwimStatus::started_outside, setup_.space.part);
    const bool is_outside = ends.is_outside(record.state);
    if (is_outside) loaded_.outside.push_back(record);
    return is_outside;
  });
}

void Injector::sort_latest_first() {
  if (std::ranges::is_sorted(loaded_.inside, std::greater(), &MeshParticle::time)) return;
  std::ranges::sort(loaded_.inside, std::greater(), &MeshParticle::time);
}

void Injector::inject(double until, const std::function<void(std::span<const MeshParticle>)>& take) {
  std::vector<MeshParticle>& waiting = loaded_.inside;
  const auto first = std::partition_point(waiting.begin(), waiting.end(), [&](const MeshParticle& each) {
    return each.time >= until && each.time > 0;
  });
  take({first, waiting.end()});
  waiting.erase(first, waiting.end());
  if (until == 0) waiting.shrink_to_fit();
}

void Injector::serialize(const checkpoint::State& state) {
  state.in_elements("waiting", loaded_.inside,
                    [](MeshParticle& own) -> std::int32_t& { return own.element; });
  if (state.is_restoring()) sort_latest_first();
}

}  // namespace curlew::particles
