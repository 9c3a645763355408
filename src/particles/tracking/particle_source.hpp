#pragma once

#include "core/log.hpp"
#include "parallel/communicator.hpp"
#include "particles/settings.hpp"
#include "particles/tracking/swimmer_state.hpp"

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

  void resize(std::size_t count) {
    swimmers.resize(count);
    labels.resize(count);
  }

  /// `number` is the particle's place in its set.
  void set(std::size_t index, std::int64_t number, const Kinematics<double>& state,
           const ParticleLabel& label) {
    swimmers[index] = {
        .state = state, .charge = label.species->charge, .mass = label.species->mass, .number = number};
    labels[index] = label;
  }
};

struct ParticleSourceSetup {
  const ParticleSettings& settings;
  std::uint64_t seed, stream;
  parallel::Communicator ranks;
  Log& log;
};

/// Distributes particles to the ranks in rounds. Reading by round, and then by rank, gives their original
/// order. All calls are collective.
class ParticleSource {
 public:
  explicit ParticleSource(ParticleSourceSetup setup) : setup_(std::move(setup)) {}
  virtual ~ParticleSource() = default;

  /// This rank's share of the next round, which may be empty, or null after the last round. The next call
  /// reuses its memory.
  virtual ParticleBatch* next() = 0;

  /// Starts on the next round. It does not communicate, and may run on a thread of its own between two calls
  /// of `next`, unless a checkpoint is being saved.
  virtual void read_ahead() noexcept {}

  struct Place {
    std::int64_t next, end;      ///< particle indices, or byte offsets in a text
    std::int64_t particles = 0;  ///< the number distributed so far
    double round_size = 1;       ///< as a fraction of the largest round
  };
  Place& place() { return place_; }

 protected:
  /// This rank's range in the next round, at most `largest` long.
  std::pair<std::int64_t, std::int64_t> next_round(std::int64_t largest) const {
    return {start_of(setup_.ranks.rank(), largest), start_of(setup_.ranks.rank() + 1, largest)};
  }
  std::pair<std::int64_t, std::int64_t> take_round(std::int64_t largest) {
    const std::pair range = next_round(largest);
    place_.next = start_of(setup_.ranks.size(), largest);
    return range;
  }

  ParticleSourceSetup setup_;
  Place place_{};
  ParticleBatch batch_;

 private:
  std::int64_t start_of(int rank, std::int64_t largest) const {
    const std::int64_t piece =
        std::min<std::int64_t>(std::llround(place_.round_size * static_cast<double>(largest)),
                               (place_.end - place_.next + setup_.ranks.size() - 1) / setup_.ranks.size());
    return std::min(place_.next + rank * piece, place_.end);
  }
};

/// A random particle depends only on `seed`, `stream` and its id. The settings must outlive the source.
inline std::unique_ptr<ParticleSource> open_particles(const ParticleSettings& settings, std::uint64_t seed,
                                                      std::uint64_t stream,
                                                      const parallel::Communicator& ranks, Log& log) {
  return ranks.make_together([&] { return settings.source.open({settings, seed, stream, ranks, log}); });
}

}  // namespace curlew::particles
