#include "simulation/accuracy/error_meter.hpp"

#include "simulation/case_requirements.hpp"

namespace curlew::simulation {

ErrorMeter::ErrorMeter(const CaseSettings& settings, const dg::Solver& solver,
                       const std::vector<double>& displacements)
    : settings_(settings),
      space_(solver.space()),
      displacements_(displacements),
      hertz_(frequencies_for_errors(settings)),
      content_(solver, hertz_),
      drives_(hertz_.size()) {}

void ErrorMeter::plan(const monitors::TimeGrid& grid, Log& /*log*/) {
  grid_ = grid;
  stride_ = grid.stride_for(2 * hertz_.back());
  // Modes are judged by what rings freely, and not by the near field of their source.
  const auto is_response = [](const config::Requirements& each) {
    return each.ending == config::Ending::after_decay;
  };
  if (any_requires(settings_, is_response)) return;
  for (const em::SourceSettings& source : settings_.em.sources) {
    start_ = std::max(start_, source.waveform.quiet_from(grid.end_time, grid.step));
  }
}

void ErrorMeter::observe(std::int64_t instant) {
  const double time = grid_.time(instant);
  if (instant % stride_ != 0 || time < start_) return;
  content_.add(time);
  const double drive = settings_.em.sources.empty() ? 0 : settings_.em.sources.front().waveform(time);
  for (std::size_t i = 0; i < hertz_.size(); ++i) {
    drives_[i] += drive * std::polar(1.0, -two_pi * hertz_[i] * time);
  }
}

void ErrorMeter::serialize(const checkpoint::State& state, const monitors::Pause& /*pause*/) {
  state.common("drives", drives_);
  content_.serialize(state);
}

// No order resolves the field there, and no result depends on it, unless a part lies that close.
bool ErrorMeter::is_at_a_point_source(const mesh::PartElement& element) const {
  const double reach = element.factors.are_one() && !space_.part.shape(element).is_curved() ? 1.5 : 0.6;
  return start_ == 0 && std::ranges::any_of(settings_.em.sources, [&](const em::SourceSettings& source) {
           const std::optional<Point>& at = source.requirements.position;
           return at && norm(*at - centroid_of(element.corners)) < reach * longest_edge_of(element.corners);
         });
}

// The constants are fitted to cases with known answers; see the manual's page on the method.
ErrorMeter::ElementErrors ErrorMeter::errors_of(int index, double hertz,
                                                const dg::ModalContent::Energies& energies) const {
  const mesh::PartElement& element = space_.part.elements[index];
  if (is_at_a_point_source(element)) return {};
  const dg::Material& material = space_.media.material(element.regions);
  const int order = space_.scheme.order;
  const double omega = two_pi * hertz, top = energies.top;
  const double decay = top > 0 ? std::min(std::pow(top / energies.all, 1.0 / order), 0.5) : 0;

  const double radians = two_pi * longest_edge_of(element.corners) / material.shortest_wavelength(hertz);
  const double damping = 0.25 * omega * top * radians / ((order + 1) * (order + 1));
  if (material.is_pml) return {.stray_power = damping, .decay = decay};

  const double step = std::ldexp(grid_.step, element.level + 1 - space_.part.outline.level_count());
  ElementErrors own{energies.all, 4e-4 * std::pow(omega * step, 4) * energies.all,
                    0.8 * displacements_[index] * energies.all, damping, decay};
  if (const mesh::MediumFactors edges = element.factors.without_thickening(); !edges.are_one()) {
    // The edge correction misses by a share of what it changes, and by all that a tilt withholds.
    const double change = 1 - 1 / edges.speed_up();
    own.scheme += 0.15 * top + energies.all * (0.36 * change / (1 + 18 * change) + 2.5 * edges.withheld());
    return own;
  }
  // The missing degrees would hold about the next term of the series. What no wave of this length could put
  // into the highest degree is a near field, whose series falls more slowly, and whose error scatters.
  const double near = decay > 0 ? 0.25 * top * std::max(0.0, 1 - 0.03 * radians * radians / decay) : 0;
  own.scheme += 0.5 * decay * top + near;
  own.stray_power += omega * near;
  return own;
}

std::vector<std::vector<ErrorMeter::ElementErrors>> ErrorMeter::errors() const {
  std::vector<std::vector<ElementErrors>> all;
  for (const std::vector<dg::ModalContent::Energies>& energies : content_.energies()) {
    const double drive = std::norm(drives_[all.size()]), scale = drive > 0 ? 1 / drive : 1,
                 hertz = hertz_[all.size()];
    std::vector<ElementErrors>& own = all.emplace_back(energies.size());
    for (int index = 0; index < std::ssize(energies); ++index) {
      own[index] = errors_of(index, hertz, {scale * energies[index].top, scale * energies[index].all});
    }
  }
  return all;
}

std::vector<std::vector<ErrorMeter::ElementErrors>> ErrorMeter::errors_in(
    const monitors::Sensitivity& modes) const {
  std::vector all(modes.hertz.size(), std::vector<ElementErrors>(space_.part.size()));
  for (std::size_t i = 0; i < all.size(); ++i) {
    for (int index = 0; index < space_.part.size(); ++index) {
      all[i][index] = errors_of(index, modes.hertz[i], modes.contents[i][index]);
    }
  }
  return all;
}

}  // namespace curlew::simulation
