#pragma once

#include "checkpoint/state.hpp"
#include "particles/beams/screens.hpp"
#include "particles/tracking/particle_source.hpp"
#include "particles/tracking/swimmer.hpp"

namespace curlew::particles {

/// Screens without a mesh. The particles swim a second time, and land on one screen after another, so that no
/// interpolation adds to the error of their steps. The arguments must outlive it.
class SwimScreens {
 public:
  SwimScreens(const ScreensSettings& screens, const SwimSettings& swim, const AppliedFields& fields,
              const Matter& matter, bool in_double, device::Device& device)
      : screens_(screens),
        swim_(swim),
        fields_(fields),
        matter_(matter),
        on_device_(fields, in_double, device),
        sums_(screens.z.size()) {}

  const ScreensSettings& settings() const { return screens_; }
  /// Takes one round's initial states. It does not communicate.
  void score(const ParticleBatch& starts, const RandomKey& key);

  // These two are collective.
  void serialize(const checkpoint::State& state) { state.sums("moments", numbers_in(sums_)); }
  void write(const std::filesystem::path& folder, const parallel::Communicator& ranks, Log& log) const {
    write_screens(screens_, sums_, folder, ranks, log);
  }

 private:
  const ScreensSettings& screens_;
  const SwimSettings& swim_;
  const AppliedFields& fields_;
  const Matter& matter_;
  DeviceFields
      on_device_;  // of its own, so that these pieces of tracks do not count as tracks that miss a mode
  std::vector<BeamMoments> sums_;
};

}  // namespace curlew::particles
