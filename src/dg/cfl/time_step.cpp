#include "dg/cfl/time_step.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "dg/access/energy_meter.hpp"
#include "dg/access/noise.hpp"
#include "dg/space/element_rates.hpp"
#include "dg/time/system.hpp"
#include "parallel/archive.hpp"

namespace curlew::dg {
namespace {

struct QuickestElement {
  double rate;
  mesh::ElementTag tag;
  Point position;
  double volume;
  double mean_rate;  // geometric, over the whole mesh
};

bool has_levels(const Discretisation& space) { return space.part.outline.level_count() > 1; }

QuickestElement find_quickest(const Discretisation& space) {
  const mesh::PartElement* quickest = nullptr;
  double own_rate = 0;
  double sum_of_logarithms = 0;
  for (const mesh::PartElement& element : space.part.elements) {
    const double rate = crossing_rate(element, space);
    sum_of_logarithms += std::log(rate);
    if (rate > own_rate) {
      own_rate = rate;
      quickest = &element;
    }
  }
  const double rate = space.ranks.max(own_rate);
  const double mean_rate =
      std::exp(space.ranks.sum(sum_of_logarithms) / static_cast<double>(space.part.outline.element_count));
  std::optional<std::string> report;
  if (quickest != nullptr && own_rate == rate) {
    report = parallel::to_message(QuickestElement{rate, quickest->tag, centroid_of(quickest->corners),
                                                  volume_of(quickest->corners), mean_rate});
  }
  return parallel::from_message<QuickestElement>(space.ranks.first_of(report).value());
}

/// Power iteration in the energy norm, with each level's rows times its step over the finest.
double spectral_radius(Solver& solver, const QuickestElement& quickest) {
  const Discretisation& space = solver.space();
  std::optional<EnergyMeter> meter;
  space.ranks.together([&] {
    meter.emplace(solver);
    // The extreme modes live in the quickest elements, however few and small those are. Start there.
    set_noise(solver, [&](const mesh::PartElement& element) {
      const double capacity =
          volume_of(element.corners) * space.media.material(element.regions).permittivity.mean();
      return std::pow(std::ldexp(crossing_rate(element, space), element.level) / quickest.rate, 4) *
             std::sqrt(quickest.volume / capacity);
    });
  });

  // Each round divides by the estimate so far, which keeps the numbers in range. A complex pair makes the
  // growth swing from one product to the next; a round's mean does not.
  // Time levels bring many elements near the limit, and the extreme mode then takes longer to stand out.
  const int rounds = has_levels(space) ? 15 : 5;
  constexpr int products_per_round = 10;
  double radius = radius_bound(quickest.rate, space.scheme.order);
  double energy = meter->total_joules();
  for (int round = 0; round < rounds; ++round) {
    for (int product = 0; product < products_per_round; ++product) {
      solver.visit([&](auto& system) { system.stepper.take_rates(1 / radius); });
    }
    const double new_energy = meter->total_joules();
    radius *= std::pow(new_energy / energy, 0.5 / products_per_round);
    energy = new_energy;
  }
  return radius;
}

struct MediumLimit {
  double step;
  const MaterialSettings* cause;
};

/// The longest step of the finest level that all the media in the mesh allow, when the rest of the operator
/// has this radius.
MediumLimit limit_of_media(const Discretisation& space, double radius) {
  const Integrator& integrator = Integrator::of(space.scheme.integrator);
  const std::vector<MaterialSettings>& materials = space.media.materials();
  std::vector<int> coarsest(materials.size(), -1);
  for (const mesh::PartElement& element : space.part.elements) {
    int& level = coarsest[space.media.material_number(element.regions)];
    level = std::max(level, element.level);
  }

  MediumLimit limit{integrator.longest_step(radius), nullptr};
  for (std::size_t number = 0; number < materials.size(); ++number) {
    const MaterialSettings& settings = materials[number];
    if (!settings.material.carries_currents()) continue;
    const auto level = static_cast<int>(space.ranks.max(coarsest[number]));
    if (level < 0) continue;
    const Stiffness stiffness = settings.material.stiffness();
    const double unit = std::ldexp(space.scales.seconds(), level);
    // Tilted time lowers the permittivity that a current meets.
    const double tilted = unit / (1 - std::pow(norm(space.scheme.tilt) * settings.material.speed(), 2));
    const double step = integrator.longest_step(radius + stiffness.decay * tilted,
                                                stiffness.oscillation * std::sqrt(unit * tilted));
    if (step < limit.step) limit = {step, &settings};
  }
  return limit;
}

}  // namespace

TimeStepLimit find_time_step(Solver& solver) {
  const Discretisation& space = solver.space();
  const QuickestElement quickest = find_quickest(space);
  // Where levels meet, five stages turn unstable at a radius of about 4.0 instead of 4.66.
  const double margin = has_levels(space) ? 1.14 : 1;
  const double bare_radius = margin * spectral_radius(solver, quickest);
  const double radius = space.ranks.max(
      solver.visit([&](const auto& system) { return system.op.radius_with_terms(bare_radius); }));
  const MediumLimit media = limit_of_media(space, radius);
  space.ranks.together([&] {
    if (std::isnormal(radius)) return;
    throw Error(
        fmt::format("no stable time step was found: the operator overflows near element {} at {} m. Mend "
                    "the mesh there, or use double precision.",
                    quickest.tag.value(), format_point(quickest.position)));
  });
  // Rounding down to a coarse ladder hides the last digits, which differ between ranks and backends.
  constexpr double rungs_per_octave = 32;
  const double rounded = std::exp2(std::floor(rungs_per_octave * std::log2(media.step)) / rungs_per_octave);
  return {std::ldexp(rounded, space.part.outline.level_count() - 1) * space.scales.seconds(),
          quickest.tag,
          quickest.position,
          quickest.rate / quickest.mean_rate,
          media.cause != nullptr ? std::optional(*media.cause) : std::nullopt,
          Integrator::of(space.scheme.integrator).longest_step(radius) / media.step};
}

double cautious_time_step(const Discretisation& space) {
  return Integrator::of(space.scheme.integrator)
             .longest_step(radius_bound(find_quickest(space).rate, space.scheme.order)) *
         space.scales.seconds();
}

}  // namespace curlew::dg
