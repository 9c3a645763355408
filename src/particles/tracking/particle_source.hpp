#pragma once

#include <memory>

#include "core/log.hpp"
#include "parallel/communicator.hpp"
#include "particles/settings.hpp"
#include "particles/tracking/swim.hpp"

namespace curlew::particles {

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

/// Distributes particles to the ranks in rounds. Reading by round, and then by rank, gives their original
/// order. All calls are collective.
class ParticleSource {
 public:
  virtual ~ParticleSource() = default;

  /// This rank's share of the next round, which may be empty, or nullopt after the last round.
  virtual std::optional<ParticleBatch> next() = 0;

  struct Place {
    std::int64_t next, end;      ///< particle indices, or byte offsets in a file
    std::int64_t particles = 0;  ///< the number distributed so far
    double round_size = 1;       ///< as a fraction of the largest round
  };
  Place& place() { return place_; }

 protected:
  /// This rank's range in the next round, at most `largest` long.
  std::pair<std::int64_t, std::int64_t> take_round(std::int64_t largest, const parallel::Communicator& ranks);

  Place place_{};
};

/// A beam's particle depends only on `seed`, `stream` and its id. The settings must outlive the source.
std::unique_ptr<ParticleSource> open_particles(const ParticleSettings& settings, std::uint64_t seed,
                                               std::uint64_t stream, const parallel::Communicator& ranks,
                                               Log& log);

}  // namespace curlew::particles
