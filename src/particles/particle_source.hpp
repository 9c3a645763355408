#pragma once

#include <memory>

#include "core/log.hpp"
#include "parallel/communicator.hpp"
#include "particles/settings.hpp"
#include "physics/swim.hpp"

namespace curlew {

/// What a particle carries along unchanged.
struct ParticleLabel {
  std::int64_t id;
  const Species* species;
  double weight;
};

struct ParticleBatch {
  std::vector<Swimmer> swimmers;
  std::vector<ParticleLabel> labels;
};

/// Deals particles out in rounds, so that rank after rank and round after round they are in their own order.
/// All ranks must make each call.
class ParticleSource {
 public:
  virtual ~ParticleSource() = default;

  /// This rank's share of the next round, which may be empty; or nothing after the last.
  virtual std::optional<ParticleBatch> next() = 0;

  struct Place {
    std::int64_t next, end;      ///< of the particles, or of a file's bytes
    std::int64_t particles = 0;  ///< that have been dealt out
    double round_size = 1;       ///< as a share of the most that is held at once
  };
  Place& place() { return place_; }

 protected:
  /// This rank's piece of the next round, which has `largest` at most.
  std::pair<std::int64_t, std::int64_t> take_round(std::int64_t largest, const Communicator& ranks);

  Place place_{};
};

/// A beam depends on `seed`, `stream` and the particle's number alone. The settings must outlive the source.
std::unique_ptr<ParticleSource> open_particles(const ParticleSettings& settings, std::uint64_t seed,
                                               std::uint64_t stream, const Communicator& ranks, Log& log);

}  // namespace curlew
