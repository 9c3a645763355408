#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include "checkpoint/state.hpp"
#include "coupling/kinds.hpp"
#include "maxwell/discretisation.hpp"
#include "physics/mesh_particle.hpp"

namespace curlew {

/// What particles have left on each face of this rank's walls.
class WallLoads {
 public:
  explicit WallLoads(const Discretisation& space) : space_(space) {}

  /// One that has been absorbed.
  void add(const MeshParticle& particle, const Kinds::Kind& kind);

  // All ranks must call these.
  void keep(const State& state);
  /// A map of all walls for one set, as a .vtp. With a rate, it has currents and powers too.
  void write(int set, std::optional<double> repeats_per_second, const std::filesystem::path& path) const;

 private:
  struct Load {
    double coulombs = 0, joules = 0;
  };

  const Discretisation& space_;
  std::map<std::array<std::int32_t, 3>, Load> loads_;  // by element, face and set
};

}  // namespace curlew
