#include "particles/pic/pic_diagnostics.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <utility>

namespace curlew::particles {

/// Limits on ω_p Δt. At the first, a cold plasma oscillates 0.7% too fast, and its energy changes by 0.1% a
/// period. Beyond the second it heats quickly.
constexpr double safe_plasma_phase = 0.25, unsafe_plasma_phase = 0.5;

void PicDiagnostics::note_injected(const MeshParticle& particle, const Kinds::Kind& kind) {
  if (kind.is_shown()) ++injected_;
  if (gauss_law_ && kind.drives) gauss_law_->add_static_charge(particle, -kind.species.charge);
}

void PicDiagnostics::note_ended(const MeshParticle& particle, const Kinds::Kind& kind) {
  if (gauss_law_ && kind.drives) gauss_law_->add_static_charge(particle, kind.species.charge);
}

void PicDiagnostics::sum(ParticleTerms::Of of, std::int64_t from_the_host, double* total) const {
  summation_(particles_.most_slots() + 1,
             ParticleTerms{of, particles_.data(), particles_.most_slots(), particles_.slots(),
                           particles_.kinds(), static_cast<double>(from_the_host)},
             total);
}

void PicDiagnostics::take_census(std::int64_t removed, double* row) const {
  row[0] = injected_;
  sum(ParticleTerms::Of::flying, 0, row + 1);
  sum(ParticleTerms::Of::ended, removed, row + 2);
}

double PicDiagnostics::plasma_frequency(const std::vector<ElementCharge>& sums) const {
  const dg::Discretisation& space = setup_.space;
  double highest = 0;
  for (std::size_t index = 0; index < sums.size(); ++index) {
    const mesh::PartElement& element = space.part.elements[index];
    const double permittivity = eigenvalues(space.media.permittivity(element)).x;
    highest = std::max(highest, sums[index].stiffness / (volume_of(element.corners) * permittivity));
  }
  return si::c0 * std::sqrt(space.ranks.max(highest) * si::elementary_charge / si::eps0);
}

double PicDiagnostics::longest_step(const Injector& injector) const {
  std::vector<ElementCharge> sums(setup_.is_two_way ? setup_.space.part.size() : 0);
  for (const MeshParticle& particle : injector.waiting()) {
    const Species& species = injector.kinds()[particle.kind].species;
    if (!injector.kinds()[particle.kind].drives || particle.time > 0 || species.charge == 0) continue;
    sums[particle.element].stiffness += particle.weight * species.charge * species.charge /
                                        (species.mass + kinetic_energy(particle.momentum, species.mass));
  }
  return safe_plasma_phase / plasma_frequency(sums);
}

void PicDiagnostics::start(double step, const std::vector<int>& driven) {
  step_ = step;
  if (setup_.is_two_way) gauss_law_.emplace(setup_.solver, driven);
}

double PicDiagnostics::check() {
  if (!gauss_law_) return 0;
  device::Device& device = setup_.space.device;
  const auto on_device = device::Buffer<ElementCharge>::zeros(device, setup_.space.part.size());
  for_each(device, particles_.size(), SumCharges{particles_.data(), particles_.kinds(), on_device.data()});
  const std::vector<ElementCharge> sums = on_device.to_host();
  const double error = gauss_law_->error(sums);
  gauss_law_error_ = std::max(error, gauss_law_error_);

  const double phase = plasma_frequency(sums) * step_;
  if (phase > unsafe_plasma_phase && !std::exchange(has_warned_of_density_, true)) {
    setup_.log.warn(fmt::format(
        "the particles have become so dense that their plasma oscillation turns by {:.2g} radians a step, "
        "and above {} it grows. Raise the order or refine the mesh there, which shortens the step, or use "
        "more particles of less weight.",
        phase, unsafe_plasma_phase));
  }
  return error;
}

void PicDiagnostics::conclude() {
  if (!gauss_law_) return;
  check();
  setup_.log.info(std::isnan(gauss_law_error_)
                      ? "Gauss's law could not be checked: every vertex lies on a conductor, an open wall "
                        "or another current"
                      : fmt::format("Gauss's law has held to {:.2g}", gauss_law_error_));
}

void PicDiagnostics::add_to(results::Json& summary) const {
  if (gauss_law_) summary["gauss_law_error"] = gauss_law_error_;
}

void PicDiagnostics::serialize(const checkpoint::State& state) {
  state.sums("injected", {&injected_, 1});
  state.common("checks", gauss_law_error_, has_warned_of_density_);
}

void PicDiagnostics::serialize_gauss_law(const checkpoint::State& state) {
  if (gauss_law_) gauss_law_->serialize(state / "gauss_law");
}

}  // namespace curlew::particles
