#include "particles/pic/mesh_screens.hpp"

#include <fmt/format.h>

#include "particles/beams/screens.hpp"
#include "particles/push/particle_record.hpp"

namespace curlew::particles {

MeshScreens::MeshScreens(const PicSetup& setup, const Kinds& kinds) : setup_(setup), kinds_(kinds) {
  std::vector<LiveScreens> views;
  for (const ScreensSettings& screens : setup.screens) {
    const std::size_t count = screens.z.size();
    sums_.push_back(
        {device::Buffer<BeamMoments>::zeros(setup.space.device, count), std::vector<BeamMoments>(count)});
    const auto takes = kinds.where([&](const Kinds::Kind& kind) { return screens.takes(kind.set); });
    views.push_back({tables_.keep(screens.z).data(), static_cast<int>(count), tolerance_,
                     tables_.keep(takes).data(), sums_.back().passing.data()});
  }
  views_ = tables_.keep(views);
}

void MeshScreens::note_injected(const MeshParticle& particle) {
  const Kinds::Kind& kind = kinds_[particle.kind];
  for (std::size_t i = 0; i < sums_.size(); ++i) {
    if (!setup_.screens[i].takes(kind.set)) continue;
    const Kinematics<double> state = state_of(particle, setup_.space.part);
    if (const auto screen = screen_at(state.position.z, setup_.screens[i], tolerance_)) {
      sums_[i].starting[*screen].add(state, particle.weight, kind.species.charge, kind.species.mass);
    }
  }
}

void MeshScreens::serialize(const checkpoint::State& state) {
  for (int number = 0; auto& [passing, starting] : sums_) {
    const checkpoint::State own = state / fmt::format("screens_{}", number++);
    own.sums("passing", numbers_in({passing.data(), passing.size()}));
    own.sums("starting", numbers_in(starting));
  }
}

void MeshScreens::write(const std::filesystem::path& folder) const {
  for (std::size_t i = 0; i < sums_.size(); ++i) {
    std::vector<BeamMoments> all = sums_[i].starting, passing = sums_[i].passing.to_host();
    std::ranges::transform(numbers_in(all), numbers_in(passing), numbers_in(all).begin(), std::plus());
    write_screens(setup_.screens[i], std::move(all), folder, setup_.space.ranks, setup_.log);
  }
}

}  // namespace curlew::particles
