#pragma once

#include "particles/processes/birth_list.hpp"
#include "particles/processes/secondary_yield.hpp"

namespace curlew::particles {

/// Each item is a particle that has ended. Its children together have its weight times the yield, in the
/// mean. Russian roulette at birth bounds their number: what a wall does not emit stays on it, so charge is
/// conserved.
struct EmitSecondaries {
  const MeshParticle* ended;
  const WallProbe* probes;
  const int* walls;  ///< [element][face] among the yields, or -1
  const SecondaryYield* yields;
  const double* usual_weights;  ///< of each kind's children, or -1 for a kind that has none
  bool may_split;               ///< whether children may be lighter than their parent
  int most_children;
  std::uint64_t seed;
  double earliest;  ///< the step's start, as c t
  BirthList births;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const MeshParticle parent = ended[item];
    if (parent.status != SwimStatus::absorbed || usual_weights[parent.kind] < 0) return;
    const int wall = walls[parent.element * faces_per_element + parent.face];
    const double energy = kinetic_energy(parent.momentum, electron_mass_ev);
    if (wall < 0 || energy == 0) return;
    const SecondaryYield& yield = yields[wall];
    const Point inward = probes[item].inward;
    const double cosine = std::min(std::abs(dot(parent.momentum, inward)) / norm(parent.momentum), 1.0);
    const double mean = yield(energy, cosine), usual = usual_weights[parent.kind];
    const double weight =
        std::max(may_split ? usual : std::max(usual, parent.weight), mean * parent.weight / most_children);
    Draws draws(seed, parent.kind, parent.id, -1);
    const auto count = static_cast<int>((weight > 0 ? mean * parent.weight / weight : 0) + draws.uniform());
    MeshParticle child{};
    child.place = parent.place;
    child.weight = weight;
    child.time = std::max(parent.time, earliest);
    child.element = parent.element;
    child.kind = parent.kind;
    for (int i = 0; i < count; ++i) {
      const double size = momentum_of(yield.draw_energy(energy, cosine, draws), electron_mass_ev);
      child.momentum = size * (yield.has_spread ? draws.direction_from(inward) : inward);
      child.id = static_cast<std::int64_t>(static_cast<std::uint64_t>(parent.id) * most_children + i);
      births.add(child);
    }
  }
};

}  // namespace curlew::particles
