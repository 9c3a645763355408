#include "particles/fields/mode_coverage.hpp"

#include <fmt/format.h>

#include "core/text.hpp"

namespace curlew::particles {
namespace {

/// The fraction that may miss a mode. A beam halo may, but half of a beam does if a mirror is unmarked.
constexpr double halo_share = 0.1;

std::string extent_of(const SavedMode& mode) {
  return fmt::format("whose mesh goes from {} to {} m", format_point(mode.offset + mode.bounds.min),
                     format_point(mode.offset + mode.bounds.max));
}

}  // namespace

void require_modes_near(const Bounds& mesh, const AppliedFields& fields) {
  for (const SavedMode& mode : fields.modes) {
    // Folding in the mirrors never increases a distance, so the mesh stays within this radius.
    const Point middle = fold(0.5 * (mesh.min + mesh.max) - mode.offset, mode.mirrors).point;
    if (mode.bounds.widened(norm(mesh.max - mesh.min) / 2).contains(middle)) continue;
    throw InputError(mode.origin,
                     fmt::format(R"(the case's mesh misses this mode, {}. Check "offset" and length_unit.)",
                                 extent_of(mode)));
  }
}

void ModeCoverage::conclude(const parallel::Communicator& ranks) const {
  if (modes_.empty()) return;
  std::vector<double> counts = on_device_.mode_counts().to_host();
  ranks.sum(counts);
  const auto count = [&](std::size_t number, ModeCount::Entry entry) {
    return counts[number * ModeCount::entries + entry];
  };
  bool has_met_any = false;
  for (std::size_t number = 0; number < modes_.size(); ++number) {
    has_met_any = has_met_any || count(number, ModeCount::met) > 0;
  }
  ranks.together([&] {
    for (std::size_t number = 0; number < modes_.size(); ++number) {
      const SavedMode& mode = modes_[number];
      const double passed = count(number, ModeCount::passed), beyond = count(number, ModeCount::beyond);
      if (beyond > halo_share * passed) {
        throw InputError(
            mode.origin,
            fmt::format(
                R"({:.0f}% of the beam passes beyond a flat wall and misses this mode, {}. If that is a part of the model, save the mode again with symmetry = true on its mirror walls. Otherwise check "offset", or end such tracks before they get there.)",
                100 * beyond / passed, extent_of(mode)));
      }
      // Tracks may end on purpose before the later cavities of a line.
      if (count(number, ModeCount::moved) == 0 || count(number, ModeCount::met) > 0 ||
          (has_met_any && passed == 0)) {
        continue;
      }
      throw InputError(
          mode.origin,
          fmt::format(
              R"(every particle misses this mode, {}. Check "offset", length_unit and where the tracks end.)",
              extent_of(mode)));
    }
  });
}

void ModeCoverage::serialize(const checkpoint::State& state) const {
  if (modes_.empty()) return;
  device::Device& device = on_device_.device();
  const device::Buffer<double>& counts = on_device_.mode_counts();
  if (state.version() >= 2) return state.on(device, nullptr).sums("counts", {counts.data(), counts.size()});
  // Checkpoint format 1 has no counts, so every mode is taken to have been met.
  std::vector<double> all_met(counts.size());
  for (std::size_t number = 0; number < modes_.size(); ++number) {
    all_met[number * ModeCount::entries + ModeCount::met] = 1;
  }
  device.stream().copy(counts.data(), all_met.data(), counts.bytes());
  device.stream().synchronize();
}

}  // namespace curlew::particles
