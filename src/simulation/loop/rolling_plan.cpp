#include "simulation/loop/rolling_plan.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "simulation/model/advice.hpp"
#include "simulation/model/time_plan.hpp"

namespace curlew::simulation {

CaseSettings RollingPlan::prepared(CaseSettings settings) {
  SolverSettings& solver = settings.solver;
  if (solver.length.ends_by_itself()) solver.length.steps = 0;
  if (settings.em.has_formula_source() && !solver.integrator.value &&
      solver.stepping.value != dg::Stepping::local) {
    solver.integrator.value = dg::IntegratorKind::lsrk54;
    solver.stepping.value = dg::Stepping::global;
  }
  return settings;
}

RollingPlan::RollingPlan(const CaseSettings& settings, const FieldModel& model, Log& log)
    : settings_(settings), space_(model.solver->space()), first_limit_(model.limit) {
  settings_.monitors.clear();  // they record nothing
  Log quiet;
  const monitors::TimeGrid grid =
      plan_time(settings_, space_, {}, nullptr, std::nullopt, first_limit_, quiet).grid;
  for (const std::string& warning : quiet.warnings()) log.warn(warning);
  if (!starts_at_zero(settings.em.initial)) advise_on_the_start(settings, *model.solver, log);
  advise_on_the_model(settings, *model.solver, find_resolution(settings, space_), log);
  space_.ranks.together([&] {
    for (const em::SourceSettings& source : settings.em.sources) {
      source.waveform.check(grid.end_time, grid.step);
    }
  });
  horizon_ = end_ = grid.end_time;
  step_ = first_limit_.seconds;
}

void RollingPlan::plan_until(double horizon) {
  settings_.solver.length = {.end_time = horizon,
                             .origin = Origin{"stepping to " + format_quantity(horizon, "s")}};
  dg::TimeStepLimit limit = first_limit_;
  Log quiet;
  plan_time(settings_, space_, {}, nullptr, std::nullopt, limit, quiet);

  std::vector<signal::WaveformSurvey::Jump> jumps;
  space_.ranks.together([&] {
    for (const em::SourceSettings& source : settings_.em.sources) {
      source.waveform.quiet_from(horizon, limit.seconds);  // throws if a formula is not finite
      std::optional<signal::WaveformSurvey> survey = source.waveform.survey(horizon, limit.stable_seconds);
      if (!survey) continue;
      constexpr double round_off = 1e-8;
      std::erase_if(survey->jumps, [&](const auto& jump) { return jump.after < end_ * (1 - round_off); });
      // After the case's end, a formula was not prepared for the steps. The linear integrators use its
      // derivatives, and a plane wave has another delay at each face.
      const bool can_follow =
          space_.scheme.integrator == dg::IntegratorKind::lsrk54 && !source.is_incident_wave;
      if ((survey->jumps_after_the_start() || 2 * survey->longest_step < step()) && !can_follow) {
        throw InputError(source.waveform.origin(),
                         "this formula jumps, or changes too fast, after the case's end. Give [solver] an "
                         "\"end_time\" that covers the stepping.");
      }
      jumps.insert(jumps.end(), survey->jumps.begin(), survey->jumps.end());
    }
  });
  std::sort(jumps.begin(), jumps.end(), [](const auto& a, const auto& b) { return a.before < b.before; });
  late_jumps_ = std::move(jumps);
  horizon_ = horizon;
  step_ = limit.seconds;
}

std::vector<RollingPlan::Stretch> RollingPlan::stretches(double start, double duration) {
  constexpr double rounding = 1 + 1e-9;
  const double end = start + duration;
  if (end > rounding * horizon_) {
    // Planning ahead spares a program that takes single steps from repeating the checks at each.
    try {
      plan_until(std::max(end, 2 * horizon_));
    } catch (const parallel::SharedError&) {
      plan_until(end);  // the fault beyond `end` may never be reached
    }
  }

  std::vector<Stretch> all;
  const auto add = [&](double length) {
    if (length > 0) all.push_back({start, monitors::TimeGrid::up_to(length, rounding * step_)});
  };
  for (const signal::WaveformSurvey::Jump& jump : late_jumps_) {
    if (jump.after <= start || jump.before >= end) continue;
    add(jump.before - start);
    start = jump.after;
    duration = end - start;
  }
  add(duration);
  return all;
}

}  // namespace curlew::simulation
