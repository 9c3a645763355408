#pragma once

#include <map>

#include "particles/container/injector.hpp"

namespace curlew::particles {

/// Charge that stayed where [swim] ends its particle would pile up, and repel the beam. So it flies on to a
/// wall, as a remnant that no result shows.
class Remnants {
 public:
  /// Adds a kind for each that needs it.
  void form(const PicSetup& setup, Kinds& kinds) {
    if (!setup.has_space_charge || !setup.swim.has_ends_in_space()) return;
    for (int number = 0; Kinds::Kind kind : std::vector(kinds.all())) {
      if (kind.role == Role::point && kind.drives && kind.species.charge != 0) {
        kind.role = Role::remnant;
        kinds_[number] = kinds.add(kind, setup.sets[kind.set]);
      }
      ++number;
    }
  }

  bool empty() const { return kinds_.empty(); }

  bool goes_on(const MeshParticle& ended) const {
    return kinds_.contains(ended.kind) &&
           (ended.status == SwimStatus::left_volume || ended.status == SwimStatus::met_plane ||
            ended.status == SwimStatus::path_limit);
  }

  std::vector<MeshParticle> of(std::span<const MeshParticle> ended) const {
    std::vector<MeshParticle> remnants;
    for (MeshParticle particle : ended) {
      if (!goes_on(particle)) continue;
      particle.kind = kinds_.at(particle.kind);
      particle.fate = Fate::flying;
      remnants.push_back(particle);
    }
    return remnants;
  }

 private:
  std::map<int, std::uint8_t> kinds_;  // by the kind that they continue
};

}  // namespace curlew::particles
