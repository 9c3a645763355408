#include "simulation/model/time_plan.hpp"

#include <fmt/format.h>

#include "core/constants.hpp"
#include "core/text.hpp"
#include "monitors/trial_fields.hpp"
#include "simulation/case_requirements.hpp"
#include "simulation/model/propagation.hpp"
#include "simulation/model/stepping.hpp"

namespace curlew::simulation {
namespace {

// Shortening the step by `costly` is a warning, and by `crippling` an error if the run exceeds `many_steps`.
constexpr double costly = 2, crippling = 100, many_steps = 1e6;

/// Warns of a stiff medium that slows the run, and refuses one that makes it practically endless.
void check_stiffness(double duration, const dg::TimeStepLimit& limit, Log& log) {
  if (limit.times_shorter < costly) return;
  const std::string problem = fmt::format(
      "this medium is stiff: it forces a time step of {}, {:.3g} times shorter than the mesh needs. {}",
      format_quantity(limit.seconds, "s"), limit.times_shorter,
      limit.medium->material.remedy_for_stiffness());
  if (limit.times_shorter > crippling && duration > many_steps * limit.seconds) {
    throw InputError(limit.medium->origin, problem);
  }
  log.warn(limit.medium->origin.text + ": " + problem);
}

/// Shortens the step for a dense plasma, with a warning or a refusal as for a stiff medium.
void shorten_for(double longest, const CaseSettings& settings, dg::TimeStepLimit& limit, Log& log) {
  const double times = limit.seconds / longest;
  if (!(times > 1)) return;
  limit.seconds = longest;
  const std::string problem = fmt::format(
      "the particles are dense: their plasma frequency forces a time step of {}, {:.3g} times shorter than "
      "the mesh needs.",
      format_quantity(longest, "s"), times);
  if (times > crippling && settings.solver.length.end_time.value_or(0) > many_steps * longest) {
    throw InputError(
        settings.particles.front().origin,
        problem + " Check the density and the weights, or give a dense, cold plasma as a Drude medium.");
  }
  times < costly ? log.info(problem) : log.warn(problem);
}

monitors::TimeGrid fixed_grid(const RunLength& length, double step, bool keeps_step, Log& log) {
  if (length.end_time && *length.end_time / step > RunLength::most_steps) {
    throw InputError(
        length.origin,
        fmt::format("that takes {:.3g} steps of {}, and a run may have {}. Check this time's unit (a bare "
                    "number is in seconds), and length_unit.",
                    *length.end_time / step, format_quantity(step, "s"), RunLength::most_steps));
  }
  const monitors::TimeGrid grid = !length.end_time ? monitors::TimeGrid::of_steps(length.steps.value(), step)
                                  : keeps_step     ? monitors::TimeGrid::in_steps_of(step, *length.end_time)
                                                   : monitors::TimeGrid::up_to(*length.end_time, step);
  log.info(fmt::format("time: {} of {}, to {}", counted(grid.steps, "step", "steps"),
                       format_quantity(grid.step, "s"), format_quantity(grid.end_time, "s")));
  return grid;
}

bool any_ends(const CaseSettings& settings, config::Ending ending) {
  return any_requires(settings,
                      [&](const config::Requirements& feature) { return feature.ending == ending; });
}

/// A step shifts a medium's line by up to 3e-4 (ω Δt)⁴ of its frequency. In a spectrum, that must stay within
/// a hundredth of the line's width.
double longest_step_for_lines(const CaseSettings& settings) {
  constexpr double shift = 3e-4, share = 0.01, highest_quality = 1e6;
  const std::optional<Band> band = band_of(settings);
  double longest = INFINITY;
  if (!band || !any_ends(settings, config::Ending::after_decay)) return longest;
  for (const dg::MaterialSettings& each : settings.em.materials) {
    for (const signal::Pole& pole : each.material.poles) {
      if (pole.resonance == 0 || !band->contains(pole.resonance / two_pi)) continue;
      const double width = std::max(pole.decay / pole.resonance, 1 / highest_quality);
      longest = std::min(longest, std::pow(share * width / shift, 0.25) / pole.resonance);
    }
  }
  return longest;
}

monitors::TimeGrid open_grid(const CaseSettings& settings, const dg::Media& media,
                             const monitors::Timescales& times, double step, Log& log) {
  if (!media.has_losses() && (!any_ends(settings, config::Ending::after_ringing) ||
                              any_ends(settings, config::Ending::after_decay))) {
    throw InputError(
        settings.solver.length.origin,
        R"(nothing in this model absorbs, so the fields never die away. Give "end_time", or add a PML, an absorbing wall or a port.)");
  }
  const double shortest = times.drive_end + times.crossing;
  if (shortest / step > 0.5 * RunLength::most_steps) {
    throw InputError(settings.em.sources.front().waveform.origin(),
                     fmt::format("the pulses last {}, which is {:.3g} steps. Check the band's unit (a bare "
                                 "number is in Hz), and length_unit.",
                                 format_quantity(times.drive_end, "s"), shortest / step));
  }
  log.info(fmt::format("time: steps of {}, until the results have converged, and at least to {}",
                       format_quantity(step, "s"), format_quantity(shortest, "s")));
  const double plain_drive = signal::Pulse{settings.em.sources.front().waveform.band().value()}.duration();
  return monitors::Convergence::open_grid(times, plain_drive, step, RunLength::most_steps);
}

void point_out_limiting_element(const dg::TimeStepLimit& limit, bool has_levels, Log& log) {
  constexpr double costly_ratio = 50;
  if (limit.times_quicker > costly_ratio) {
    log.warn(fmt::format(
        "element {} at {} m limits the time step: a wave crosses it {:.0f} times sooner than a typical "
        "element. A better mesh there would make the run faster{}.",
        limit.element.value(), format_point(limit.position), limit.times_quicker,
        has_levels ? ", though local steps make up for much of it" : ""));
  }
}

double crossing_time(const CaseSettings& settings, const dg::Discretisation& space,
                     std::span<const em::Port> ports) {
  const double natural = 1 / space.scales.seconds();
  const Band band = band_of(settings).value_or(Band{natural, natural});
  // Release 0.1 took the phase velocity at the band's centre, and a run that it began keeps its end.
  return settings.started_in_format < 2 ? transit_time(space, {}, {band.centre(), band.centre()})
                                        : transit_time(space, ports, band);
}

/// `end_time` and `step` are those of the run, as far as they are known. All ranks must call it.
monitors::Timescales find_timescales(const CaseSettings& settings, const dg::Discretisation& space,
                                     std::span<const em::Port> ports, double end_time, double step) {
  monitors::Timescales times{0, crossing_time(settings, space, ports), false};
  times.most_error = settings.solver.accuracy.value_or(INFINITY) / 4;
  space.ranks.together([&] {
    for (const em::SourceSettings& source : settings.em.sources) {
      times.is_steady = times.is_steady || source.waveform.is_steady();
      times.drive_end = std::max(times.drive_end, source.waveform.settled_from(end_time, step));
    }
  });
  // A formula may start again after the end, if the run is resumed. A run that release 0.1 began has no
  // record of its ring-down so far.
  if (any_ends(settings, config::Ending::after_decay) && settings.em.is_pulsed() && !settings.has_bodies() &&
      settings.started_in_format >= 2) {
    // A plane wave goes on entering until it has crossed its surface.
    times.free_from = times.drive_end + (settings.em.has_incident_wave() ? times.crossing : 0);
    times.highest_hertz = settings.em.highest_frequency();
  }
  return times;
}

/// All ranks must call it.
TimePlan plan_trials(const CaseSettings& settings, const dg::Discretisation& space, double step, Log& log) {
  const Band band = band_of(settings).value();
  const ModeDensity density(space, band.centre());
  const double round =
      monitors::TrialFilter::round_for(band, [&](const Band& own) { return density.modes_in(own); });
  const monitors::Timescales times{.drive_end = round, .round = round};
  space.ranks.together([&] {
    if (constexpr double most_modes = 300; density.modes_in(band) > most_modes) {
      throw InputError(Origin{settings.file.string()},
                       fmt::format("the band holds about {:.3g} modes, and a search finds up to {}. Check "
                                   "its unit and length_unit, or take it in pieces.",
                                   density.modes_in(band), most_modes));
    }
    if (constexpr double most_steps_per_round = 1e7; round / step > most_steps_per_round) {
      throw InputError(Origin{settings.file.string()},
                       fmt::format("a search up to {} takes rounds of {:.3g} steps. Check the band's unit (a "
                                   "bare number is in Hz), and length_unit.",
                                   format_quantity(band.high, "Hz"), round / step));
    }
  });
  log.info(fmt::format("time: steps of {}, in rounds of {} with {}, until all modes are found{}",
                       format_quantity(step, "s"), format_quantity(round, "s"),
                       counted(space.scheme.columns / space.scheme.parts(), "trial field", "trial fields"),
                       settings.solver.length.ends_by_itself() ? "" : ", whatever end the case gives"));
  return {monitors::Convergence::open_grid(times, round, step, RunLength::most_steps), times};
}

}  // namespace

void shorten_for_formulas(const CaseSettings& settings, std::optional<double> earlier_step,
                          dg::TimeStepLimit& limit, Log& log) {
  const FormulaNeeds needs = needs_of_formulas(settings, limit.stable_seconds);
  const std::string problem =
      fmt::format("near t = {} this formula changes so fast that it needs a time step of {}",
                  format_quantity(needs.busiest_time, "s"), format_quantity(needs.longest_step, "s"));
  if (earlier_step > costly * needs.longest_step) {
    const std::string fault = fmt::format("{}, and the run so far has taken steps of {}. Start it afresh.",
                                          problem, format_quantity(*earlier_step, "s"));
    if (settings.started_in_format >= 2) throw InputError(needs.origin, fault);
    log.warn(needs.origin.text + ": " + fault);
  }
  if (settings.started_in_format < 2) return;  // runs begun by release 0.1 keep their unshortened steps
  const double times = limit.seconds / needs.longest_step;
  if (!(times > 1)) return;
  const std::string cost = fmt::format("{}, {:.3g} times shorter than the mesh does.", problem, times);
  if (times > crippling && settings.solver.length.seconds(limit.seconds) > many_steps * needs.longest_step) {
    throw InputError(
        needs.origin,
        cost + " It takes t in seconds. Write a sharp edge as a jump, as in t > 1e-9, which costs nothing.");
  }
  limit.seconds = needs.longest_step;
  log.info(needs.origin.text + ": " + cost);
}

TimePlan plan_time(const CaseSettings& settings, const dg::Discretisation& space,
                   std::span<const em::Port> ports, particles::Pic* pic,
                   const std::optional<monitors::TimeGrid>& earlier, dg::TimeStepLimit& limit, Log& log) {
  const RunLength& length = settings.solver.length;
  space.ranks.together([&] {
    shorten_for_formulas(settings, earlier ? std::optional(earlier->step) : std::nullopt, limit, log);
  });
  if (pic != nullptr) {
    const double longest = pic->longest_step();
    space.ranks.together([&] { shorten_for(longest, settings, limit, log); });
  }
  limit.seconds = std::min(limit.seconds, longest_step_for_lines(settings));
  const double step = earlier ? earlier->step : limit.seconds;

  if (has_trial_fields(settings)) {
    space.ranks.together([&] { check_stiffness(1 / band_of(settings).value().high, limit, log); });
    return plan_trials(settings, space, step, log);
  }
  TimePlan plan;
  if (length.ends_by_itself()) plan.timescales = find_timescales(settings, space, ports, 0, step);
  space.ranks.together([&] {
    check_stiffness(plan.timescales ? plan.timescales->drive_end : length.end_time.value_or(0), limit, log);
    plan.grid = plan.timescales ? open_grid(settings, space.media, *plan.timescales, step, log)
                                : fixed_grid(length, step, earlier.has_value(), log);
  });
  point_out_limiting_element(limit, space.part.outline.level_count() > 1, log);

  if (!plan.timescales && any_ends(settings, config::Ending::after_decay)) {
    plan.timescales = find_timescales(settings, space, ports, plan.grid.end_time, plan.grid.step);
  }
  return plan;
}

}  // namespace curlew::simulation
