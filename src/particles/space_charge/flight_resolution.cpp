#include "particles/space_charge/flight_resolution.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "dg/space/model_symmetry.hpp"
#include "parallel/gather.hpp"

namespace curlew::particles {
namespace {

/// The shares by which a beam's size may be off, and its energy be damped. A remedy aims at the last.
constexpr double intolerable_in_size = 0.05, intolerable_friction = 0.1, small_error = 0.02;

constexpr std::array words_by_axis{"wide", "wide", "long", "thick in parts"};

struct SizeError {
  double share = 0;
  const BeamSlice* worst = nullptr;
};

/// What the missed force does to the rms size at the end of the way, if no element is above `largest`.
SizeError error_along(int axis, const std::vector<BeamSlice>& slices, double weight, int order,
                      double largest) {
  const BeamSlice* last = nullptr;
  for (const BeamSlice& each : slices) {
    if (each.axis == axis && (last == nullptr || each.path > last->path)) last = &each;
  }
  if (last == nullptr) return {};
  // Single parts differ much, so the size at the end is a median.
  std::vector<double> sigmas;
  for (const BeamSlice& each : slices) {
    if (each.axis == axis && each.path >= 0.9 * last->path) sigmas.push_back(each.sigma);
  }
  std::ranges::sort(sigmas);
  const double last_sigma = axis == BeamSlice::through_a_part ? sigmas[sigmas.size() / 2] : last->sigma;
  SizeError error;
  double growth = 0, most = 0;
  for (const BeamSlice& each : slices) {
    if (each.axis != axis || each.force == 0) continue;
    const double per_force = each.weight / weight * 2 * (last->path - each.path) /
                             ((each.momentum + last->momentum) * std::max(each.sigma, last_sigma));
    const double blur = half_resolved * std::min(each.element_size, largest) / (order + 1);
    const double missed = per_force * (each.force + each.cancelled) / (1 + std::pow(each.sigma / blur, 4));
    growth += per_force * each.force;
    error.share += missed;
    if (missed > most) error.worst = &each;
    most = std::max(most, missed);
  }
  // Where focusing holds the beam against its force, the errors swing, and do not add up.
  error.share /= std::max(growth, 1.0);
  return error;
}

}  // namespace

FlightResolution::FlightResolution(const PicSetup& setup, const Kinds& kinds, const monitors::TimeGrid& grid)
    : setup_(setup),
      kinds_(kinds),
      grid_(grid),
      injected_(kinds.all().size()),
      friction_(kinds.all().size()),
      slices_(kinds.all().size()) {
  bool watches = false;
  for (int kind = 0; kind < std::ssize(injected_); ++kind) watches = watches || is_watched(kind);
  if (!watches) return;
  mirrors_ = symmetry_of(space_).mirrors;
  // Even a fast bunch in a long run should be seen several times.
  constexpr double fewest = 32, most = 256, per_crossing = 16;
  const auto steps = static_cast<double>(grid.steps);
  const double crossing = space_.part.outline.bounds.longest_side() / (si::c0 * grid.step);
  interval_ = std::llround(std::ceil(std::clamp(crossing / per_crossing, steps / most, steps / fewest)));
}

bool FlightResolution::is_watched(int kind) const {
  const Kinds::Kind& own = kinds_[kind];
  const ParticleSettings& set = setup_.sets[own.set];
  return setup_.has_space_charge && own.is_shown() && set.drives_the_field && own.species.charge != 0 &&
         !set.source.fills_the_model && !set.is_neutralised;
}

void FlightResolution::observe(std::int64_t step, const ParticleContainer& particles) {
  if (interval_ == 0 || step % interval_ != 0) return;
  constexpr double most_samples = 20000;
  const int stride = 1 + static_cast<int>(space_.ranks.sum(1.0 * particles.size()) / most_samples);
  const double stay = si::c0 * grid_.step * static_cast<double>(interval_);
  std::vector<std::vector<BeamSample>> beams(injected_.size());
  for (const MeshParticle& each : space_.ranks.make_together([&] { return particles.every(stride); })) {
    if (!is_watched(each.kind)) continue;
    const mesh::PartElement& element = space_.part.elements[each.element];
    const double weight = stride * each.weight;
    beams[each.kind].push_back(
        {state_of(each, space_.part).position, each.momentum, weight, each.path, element.corners});
    const Species& species = kinds_[each.kind].species;
    friction_[each.kind] += stay * weight * each.weight * species.charge * species.charge *
                            friction_in(element, space_.scheme.order) /
                            std::hypot(norm(each.momentum), species.mass);
  }
  for (int kind = 0; kind < std::ssize(beams); ++kind) {
    if (!is_watched(kind)) continue;
    for (BeamSlice slice :
         slices_of(gathered_at_root(space_.ranks, std::move(beams[kind])), kinds_[kind].species,
                   space_.part.outline.bounds, mirrors_, space_.scheme.order)) {
      slice.weight *= stay;
      // A disc is wide enough for the mesh to carry its E and its B.
      if (kinds_[kind].role == Role::centre) slice.cancelled = 0;
      slices_[kind].push_back(slice);
    }
  }
}

void FlightResolution::serialize(const checkpoint::State& state) {
  if (interval_ == 0) return;
  state.sums("injected", injected_);
  state.sums("friction", friction_);
  state.of_root("slices", slices_);
}

void FlightResolution::conclude() {
  if (interval_ == 0) return;
  space_.ranks.sum(injected_);
  space_.ranks.sum(friction_);
  space_.ranks.on_root([&] {
    for (int kind = 0; kind < std::ssize(injected_); ++kind) {
      if (is_watched(kind) && injected_[kind] > 0) judge(kind);
    }
  });
  is_unresolved_ = space_.ranks.max(is_unresolved_ ? 1 : 0) > 0;
}

void FlightResolution::judge(int kind) {
  const ParticleSettings& set = setup_.sets[kinds_[kind].set];
  const auto error_with = [&](double largest) {
    const auto along = [&](int axis) {
      return error_along(axis, slices_[kind], injected_[kind], space_.scheme.order, largest);
    };
    return std::ranges::max({along(0), along(1), along(2), along(BeamSlice::through_a_part)}, {},
                            &SizeError::share);
  };
  const SizeError error = error_with(INFINITY);
  const double friction = kinds_[kind].role == Role::point ? friction_[kind] / injected_[kind] : 0;
  double& reported = errors_[kinds_[kind].set];
  reported = std::max(reported, std::min(std::max(error.share, friction), 1.0));
  if (error.share > intolerable_in_size) {
    is_unresolved_ = true;
    double size = error.worst->element_size;
    while (error_with(size).share > small_error) size *= 0.95;
    setup_.log.warn(fmt::format(
        "{}: the mesh does not resolve this beam's own field, so its size may be off by {:.0f}%. Near {} m "
        "it is {} {} (rms), in elements of {}. Where it flies, use a mesh size of {} or less at this order.",
        set.name, 100 * std::min(error.share, 1.0), format_point(error.worst->position),
        format_quantity(rounded(error.worst->sigma), "m"), words_by_axis.at(error.worst->axis),
        format_quantity(rounded(error.worst->element_size), "m"), format_quantity(rounded(0.9 * size), "m")));
  }
  if (friction > intolerable_friction) {
    is_unresolved_ = true;
    setup_.log.warn(fmt::format(
        "{}: the scheme has damped the noise of so few macroparticles, which took about {:.0f}% of their "
        "energy. Use {:.0f} times the count.",
        set.name, -100 * std::expm1(-friction), rounded(friction / small_error)));
  }
}

void FlightResolution::add_to(results::Json& summary) const {
  for (const auto& [set, error] : errors_) {
    summary["results"][setup_.sets[set].name]["space_charge_error"] = error;
  }
}

}  // namespace curlew::particles
