#include "particles/pic/mesh_screens.hpp"

#include <fmt/format.h>

#include "dg/space/model_symmetry.hpp"
#include "particles/beams/screens.hpp"
#include "particles/push/particle_record.hpp"

namespace curlew::particles {
namespace {

constexpr double askew = 1e-6;

/// Particles that a mirror plane reflects stand for their images too.
std::vector<MirrorPlane> mirrors_of_the_beam(const PicSetup& setup) {
  const auto mirrors_particles = [](const dg::Boundary& wall) {
    return wall.is_symmetry_plane && wall.reflects_particles;
  };
  if (setup.screens.empty() || !setup.space.media.has_walls_that(mirrors_particles)) return {};
  std::vector<MirrorPlane> mirrors = symmetry_of(setup.space).mirrors;
  std::erase_if(mirrors, [](const MirrorPlane& each) { return std::abs(each.kept.normal.z) > 1 - askew; });
  for (const MirrorPlane& each : mirrors) {
    if (std::max(std::abs(each.kept.normal.x), std::abs(each.kept.normal.y)) > 1 - askew) continue;
    throw parallel::SharedError(
        fmt::format(
            R"(monitor "{}" takes mirror planes only across x, y and z. Mesh a quarter of the model.)",
            setup.screens.front().name),
        ExitStatus::bad_input);
  }
  return mirrors;
}

void add_image(const HalfSpace& mirror, BeamMoments& sums) {
  const int axis = std::abs(mirror.normal.x) > 1 - askew ? 0 : 1;
  const double at = mirror.level / mirror.normal[axis];
  const auto [x, xx, u, uu, xu] = sums.planes[axis];
  sums.planes[axis] = {at * sums.weight, xx + 2 * at * (at * sums.weight - x), 0, uu, xu - at * u};
  for (double& sum : numbers_in({&sums, 1}).subspan(1)) sum *= 2;
}

}  // namespace

MeshScreens::MeshScreens(const PicSetup& setup, const Kinds& kinds)
    : setup_(setup), kinds_(kinds), mirrors_(mirrors_of_the_beam(setup)) {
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
    for (BeamMoments& own : all) {
      for (const MirrorPlane& mirror : mirrors_) add_image(mirror.kept, own);
    }
    write_screens(setup_.screens[i], std::move(all), folder, setup_.space.ranks, setup_.log);
  }
}

}  // namespace curlew::particles
