#pragma once

#include "particles/fields/applied_fields.hpp"
#include "particles/matter/matter.hpp"
#include "particles/tracking/particle_source.hpp"

namespace curlew::particles {

/// Adds up particles, for the one that stands for them all.
class MeanParticle {
 public:
  void add(const Swimmer& particle, double weight);
  /// Collective. It is empty without any particles.
  std::optional<Swimmer> over(const parallel::Communicator& ranks);

 private:
  std::array<double, 10> sums_{};
};

/// Turns each RF field that asks for it to its phase from the crest, at which the reference ends with the
/// most energy. The RF fields that the case lists later are off meanwhile. Throws an InputError if there is
/// no reference, or no crest.
void tune_to_the_crests(AppliedFields& fields, const std::optional<Swimmer>& reference, SwimSettings swim,
                        const MaterialMesh& mesh, Log& log);

/// The fields of a case without a mesh, tuned for its first set of particles. It is collective.
AppliedFields load_tuned_fields(const std::vector<AppliedFieldSettings>& settings,
                                const std::vector<ParticleSettings>& sets, const SwimSettings& swim,
                                const MaterialMesh& mesh, std::uint64_t seed,
                                const parallel::Communicator& ranks, Log& log);

}  // namespace curlew::particles
