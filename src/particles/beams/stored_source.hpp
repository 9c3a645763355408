#pragma once

#include "particles/beams/beam_files.hpp"
#include "particles/tracking/particle_source.hpp"

namespace curlew::particles {

/// Deals out the live particles of a beam that each rank has read whole.
class StoredSource final : public ParticleSource {
 public:
  /// `delay` is added to their times, as c t.
  StoredSource(StoredBeam beam, double delay, const ParticleSourceSetup& setup)
      : ParticleSource(setup), beam_(std::move(beam)), delay_(delay) {
    std::erase_if(beam_.particles, [](const StoredBeam::Particle& each) { return !each.is_alive; });
    if (beam_.particles.empty()) throw InputError(setup.settings.origin, "the file has no live particles.");
    place_ = {0, std::ssize(beam_.particles)};
  }

  ParticleBatch* next() override {
    if (place_.next == place_.end) return nullptr;
    const auto [first, end] = take_round(1 << 21);
    place_.particles = place_.next;
    batch_.resize(end - first);
    for (std::int64_t number = first; number < end; ++number) {
      auto [state, weight, id, species, is_alive] = beam_.particles[number];
      state.time += delay_;
      batch_.set(number - first, number, state, {id, species, weight});
    }
    return &batch_;
  }

 private:
  StoredBeam beam_;
  double delay_;
};

}  // namespace curlew::particles
