#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include "checkpoint/state.hpp"
#include "dg/space/discretisation.hpp"
#include "particles/push/kinds.hpp"
#include "particles/push/mesh_particle.hpp"

namespace curlew::particles {

/// The charge and energy that particles have deposited on each face of this rank's walls.
class WallLoads {
 public:
  explicit WallLoads(const dg::Discretisation& space) : space_(space) {}

  /// Adds an absorbed particle.
  void add(const MeshParticle& particle, const Kinds::Kind& kind);

  // These two are collective.
  void serialize(const checkpoint::State& state);
  /// Writes one set's loads on all walls as a .vtp. A repetition rate adds current and power densities.
  void write(int set, std::optional<double> repeats_per_second, const std::filesystem::path& path) const;

 private:
  using Key = std::array<std::int32_t, 3>;  // the element, the face and the set
  struct Load {
    Key key;
    double coulombs = 0, joules = 0;

    friend void serialize(auto& archive, Load& own) {
      archive(own.key[1], own.key[2], own.coulombs, own.joules);
    }
  };

  const dg::Discretisation& space_;
  std::map<Key, Load> loads_;
};

}  // namespace curlew::particles
