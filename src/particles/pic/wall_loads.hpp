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
  struct Load {
    double coulombs = 0, joules = 0;
  };

  const dg::Discretisation& space_;
  std::map<std::array<std::int32_t, 3>, Load> loads_;  // by element, face and set
};

}  // namespace curlew::particles
