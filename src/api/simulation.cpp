#include <fmt/format.h>

#include "context.hpp"
#include "core/text.hpp"
#include "dg/access/energy_meter.hpp"
#include "dg/access/initial_fields.hpp"
#include "dg/access/point_sampler.hpp"
#include "monitors/growth_guard.hpp"
#include "simulation/loop/rolling_plan.hpp"
#include "simulation/loop/time_loop.hpp"
#include "simulation/model/advice.hpp"

namespace curlew {
namespace {

/// Accepts a case without an end. Any other fault is thrown again by the second parse.
simulation::CaseSettings with_any_end(const Case& setup, const parallel::Communicator& ranks) {
  try {
    return CaseParser::parse(setup, ranks);
  } catch (const parallel::SharedError&) {
    return CaseParser::parse(setup, ranks, {"solver.steps=0"});
  }
}

simulation::CaseSettings fields_alone(const Case& setup, const parallel::Communicator& ranks) {
  simulation::CaseSettings settings = with_any_end(setup, ranks);
  if (!settings.particles.empty() || !settings.clusters.empty() || !settings.tallies.empty()) {
    throw InputError(
        Origin{settings.file.string()},
        "a Simulation steps fields alone. For particles, clusters and tallies, use curlew::run.");
  }
  return simulation::RollingPlan::prepared(std::move(settings));
}

}  // namespace

class __attribute__((visibility("hidden"))) Simulation::Parts {
 public:
  Parts(const Case& setup, const Options& options)
      : context(options),
        settings(fields_alone(setup, context.ranks)),
        model(settings, choices, context.ranks, context.log) {
    model.add_sources(settings, context.log);
    model.start_fields(settings.em.initial, context.log);
    plan.emplace(settings, model, context.log);
    // A formula may drive the fields again at any later time.
    if (monitors::GrowthTest::applies_to(model.solver->space().media) && !settings.em.has_formula_source()) {
      growth.emplace(model.solver->space(), settings.em.sources, settings.solver.length.seconds(plan->step()),
                     plan->step());
    }
  }

  void advance(double duration) {
    for (const auto& [start, grid] : plan->stretches(time, duration)) {
      for (std::int64_t i = 0; i < grid.steps; ++i) {
        model.solver->step(start + grid.time(i), grid.step);
        ++steps;
        if (const double now = start + grid.time(i + 1); growth && growth->is_due(steps, now)) {
          growth->note(steps, now, dg::EnergyMeter(*model.solver).total_joules());
        }
      }
    }
    time += duration;
    model.solver->request_blowup_check();
    model.device->stream().synchronize();
    if (const std::optional<dg::Blowup> blowup = model.solver->find_blowup(steps)) {
      throw Error(simulation::describe(*blowup, std::nullopt, settings.solver.precision));
    }
  }

  Context context;
  simulation::CaseSettings settings;
  simulation::Resumption choices;
  simulation::FieldModel model;
  std::optional<simulation::RollingPlan> plan;  // once the fields have been started
  std::optional<monitors::GrowthTest> growth;
  mesh::Locator locator{model.part};
  double time = 0;
  std::int64_t steps = 0;
};

Simulation::Simulation(const Case& setup, const Options& options)
    : parts_(std::make_unique<Parts>(setup, options)) {}
Simulation::Simulation(Simulation&& other) noexcept = default;
Simulation& Simulation::operator=(Simulation&& other) noexcept = default;
Simulation::~Simulation() = default;

double Simulation::time() const { return parts_->time; }
double Simulation::time_step() const { return parts_->plan->step(); }

void Simulation::step(std::int64_t count) {
  if (count < 0) throw InputError(Origin{fmt::format("step({})", count)}, "the count cannot be negative.");
  parts_->advance(static_cast<double>(count) * time_step());
}

void Simulation::step_to(double time) {
  const double span = time - parts_->time;
  if (!(span >= 0 && span < time_step() * simulation::RunLength::most_steps)) {
    throw InputError(Origin{fmt::format("step_to({})", time)},
                     fmt::format("the time is in seconds, and must lie within {} steps after {} s.",
                                 simulation::RunLength::most_steps, parts_->time));
  }
  if (span > 0) parts_->advance(span);
  parts_->time = time;
}

void Simulation::set_fields(const std::function<Fields(const Vector& position)>& fields) {
  const dg::InterpolationError error = parts_->context.ranks.make_together([&] {
    return dg::set_fields(*parts_->model.solver, [&](const dg::FormulaPoint& site) {
      const auto [e, h] = fields(to_vector(site.position));
      const EH<double> value{to_point(e), to_point(h)};
      if (std::isfinite(norm(value.E) + norm(value.H))) return value;
      throw InputError(Origin{"set_fields"},
                       fmt::format("the fields at {} m are not finite.", format_point(site.position)));
    });
  });
  if (parts_->growth) parts_->growth->forget();
  simulation::point_out_unresolved_start(error, parts_->model.solver->space(), parts_->context.log);
}

std::vector<Fields> Simulation::sample(const std::vector<Vector>& positions) const {
  const parallel::Communicator& ranks = parts_->context.ranks;
  std::vector<Point> points(positions.size());
  std::transform(positions.begin(), positions.end(), points.begin(), to_point);
  std::vector<std::optional<mesh::PointInElement>> places;
  for (const mesh::Locator::Found& found : parts_->locator(points, ranks)) {
    if (!found.is_in_the_mesh) {
      throw InputError(Origin{"sample"},
                       fmt::format("the point {} is outside the mesh. Positions are in metres.",
                                   format_point(points[places.size()])));
    }
    places.push_back(found.own);
  }

  device::Device& device = *parts_->model.device;
  const device::Buffer<double> values(device, field_components * points.size(), device::Memory::pinned);
  std::fill_n(values.data(), values.size(), 0);
  const dg::PointSampler sampler(*parts_->model.solver, places);
  sampler.sample(values.data());
  device.stream().synchronize();
  ranks.sum(std::span(values.data(), values.size()));

  std::vector<Fields> fields(points.size());
  for (const double* own = values.data(); Fields & each : fields) {
    each = {{own[0], own[1], own[2]}, {own[3], own[4], own[5]}};
    own += field_components;
  }
  return fields;
}

Fields Simulation::sample_at(const Vector& position) const { return sample({position})[0]; }

double Simulation::energy() const { return dg::EnergyMeter(*parts_->model.solver).total_joules(); }

}  // namespace curlew
