#pragma once

#include "checkpoint/state.hpp"
#include "core/mirror_plane.hpp"
#include "device/buffer.hpp"
#include "particles/container/pic_setup.hpp"
#include "particles/push/kinds.hpp"
#include "particles/push/live_screens.hpp"

namespace curlew::particles {

/// The screens of a run in a mesh, and their sums on the device.
class MeshScreens {
 public:
  /// It is collective, and the arguments must outlive it.
  MeshScreens(const PicSetup& setup, const Kinds& kinds);

  std::span<const LiveScreens> on_device() const { return views_; }
  /// Scores a particle if it starts on a screen.
  void note_injected(const MeshParticle& particle);

  // These two are collective.
  void serialize(const checkpoint::State& state);
  void write(const std::filesystem::path& folder) const;

 private:
  struct Sums {
    device::Buffer<BeamMoments> passing;
    std::vector<BeamMoments> starting;
  };

  const PicSetup& setup_;
  const Kinds& kinds_;
  double tolerance_ = 1e-6 * setup_.space.scales.metres();
  device::DeviceTables tables_{setup_.space.device};
  std::vector<MirrorPlane> mirrors_;  // that give the beam images
  std::vector<Sums> sums_;
  std::span<const LiveScreens> views_;
};

}  // namespace curlew::particles
