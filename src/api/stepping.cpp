#include "stepping.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "dg/access/energy_meter.hpp"
#include "monitors/growth_guard.hpp"
#include "simulation/loop/rolling_plan.hpp"
#include "simulation/stop_signals.hpp"

namespace curlew {
namespace {

/// Accepts a case without an end. Any other fault is thrown again by the second parse.
simulation::CaseSettings with_any_end(const Case& setup, const parallel::Communicator& ranks) {
  try {
    return CaseParser::parse(setup, ranks, {}, simulation::SteppedBy::program);
  } catch (const parallel::SharedError&) {
    return CaseParser::parse(setup, ranks, {"solver.steps=0"}, simulation::SteppedBy::program);
  }
}

simulation::CaseSettings on_a_mesh(simulation::CaseSettings settings) {
  if (settings.mesh) return settings;
  throw InputError(Origin{settings.file.string()},
                   "a Simulation needs a [model] or a [mesh]. Without one, use swim.");
}

simulation::CaseSettings fields_alone(const Case& setup, const parallel::Communicator& ranks) {
  simulation::CaseSettings settings = on_a_mesh(with_any_end(setup, ranks));
  if (settings.has_bodies() || !settings.tallies.empty()) {
    throw InputError(
        Origin{settings.file.string()},
        "this Simulation steps fields alone. For particles, clusters and tallies, use one that records.");
  }
  return simulation::RollingPlan::prepared(std::move(settings));
}

class OpenEnded final : public Stepping {
 public:
  OpenEnded(const Case& setup, Context& context)
      : ranks_(context.ranks),
        settings_(fields_alone(setup, ranks_)),
        model_(settings_, choices_, ranks_, context.log) {
    model_.add_sources(settings_, context.log);
    model_.start_fields(settings_.em.initial, context.log);
    plan_ = std::make_unique<simulation::RollingPlan>(settings_, model_, context.log);
    // A formula may drive the fields again at any later time.
    const dg::Discretisation& space = model_.solver->space();
    if (monitors::GrowthTest::applies_to(space.media) && !settings_.em.has_formula_source()) {
      growth_.emplace(space, settings_.em.sources, settings_.solver.length.seconds(plan_->step()),
                      plan_->step());
    }
  }

  simulation::FieldModel& model() override { return model_; }
  double time() const override { return time_; }
  double time_step() const override { return plan_->step(); }

  void step(std::int64_t count) override { advance(static_cast<double>(count) * time_step()); }
  void step_to(double time) override {
    advance(time - time_);
    time_ = time;
  }
  void expect_new_fields() override {
    if (growth_) growth_->forget();
  }

 private:
  void advance(double duration) {
    const double end = time_ + duration;
    for (const auto& [start, grid] : plan_->stretches(time_, duration)) {
      for (std::int64_t i = 0; i < grid.steps; ++i) {
        model_.solver->step(start + grid.time(i), grid.step);
        time_ = start + grid.time(i + 1);
        ++steps_;
        if (growth_ && growth_->is_due(steps_, time_)) {
          growth_->note(steps_, time_, dg::EnergyMeter(*model_.solver).total_joules());
        }
        if (constexpr int between_looks = 32; i % between_looks == between_looks - 1) heed_signals();
      }
    }
    time_ = end;
    model_.solver->request_blowup_check();
    model_.device->stream().synchronize();
    if (const std::optional<dg::Blowup> blowup = model_.solver->find_blowup(steps_)) {
      throw Error(simulation::describe(*blowup, std::nullopt, settings_.solver.precision));
    }
  }

  void heed_signals() const {
    const auto number = static_cast<int>(ranks_.max(simulation::StopSignals::received()));
    if (number == 0) return;
    throw Error(fmt::format("stopped by {} at t = {}.", simulation::StopSignals::name(number),
                            format_quantity(time_, "s")),
                ExitStatus::stopped);
  }

  const parallel::Communicator& ranks_;
  simulation::CaseSettings settings_;
  simulation::Resumption choices_;
  simulation::FieldModel model_;
  std::unique_ptr<simulation::RollingPlan> plan_;  // once the fields have been started
  std::optional<monitors::GrowthTest> growth_;
  double time_ = 0;
  std::int64_t steps_ = 0;
};

class Recorded final : public Stepping {
 public:
  Recorded(const simulation::CaseSettings& settings, const std::filesystem::path& folder, bool resumes,
           Context& context)
      : run_(settings, folder.empty() ? studies::default_folder(settings.file) : folder, resumes,
             context.ranks, context.log),
        grid_(run_.parts().grid()) {}

  simulation::FieldModel& model() override { return run_.parts().model(); }
  studies::SteppedRun* run() override { return &run_; }
  double time() const override { return grid_.time(run_.instant()); }
  double time_step() const override { return grid_.step; }

  void step(std::int64_t count) override {
    if (run_.has_ended()) {
      throw InputError(Origin{"step"},
                       fmt::format("the run has ended, at t = {}.", format_quantity(time(), "s")));
    }
    run_.advance_to(run_.instant() + std::min(count, grid_.steps - run_.instant()));
  }
  void step_to(double time) override {
    const std::int64_t instant = std::llround(time / grid_.step);
    if (instant > grid_.steps) {
      throw InputError(
          Origin{fmt::format("step_to({})", time)},
          fmt::format("the run ends at {}. Give it a later end_time.", format_quantity(grid_.end_time, "s")));
    }
    if (instant > run_.instant()) step(instant - run_.instant());
  }
  void expect_new_fields() override {
    if (run_.instant() == 0 && !run_.parts().settings().has_bodies() && model().turns.empty()) return;
    throw InputError(
        Origin{"set_fields"},
        "a Simulation that records takes new fields only before its first step, and neither with particles "
        "nor with ports or waves that take turns.");
  }

 private:
  studies::SteppedRun run_;
  monitors::TimeGrid grid_;
};

}  // namespace

std::unique_ptr<Stepping> Stepping::open_ended(const Case& setup, Context& context) {
  return std::make_unique<OpenEnded>(setup, context);
}

std::unique_ptr<Stepping> Stepping::recorded(const Case& setup, const std::filesystem::path& folder,
                                             bool resumes, Context& context) {
  return std::make_unique<Recorded>(
      on_a_mesh(CaseParser::parse(setup, context.ranks, {}, simulation::SteppedBy::program)), folder, resumes,
      context);
}

}  // namespace curlew
