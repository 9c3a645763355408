#include <fmt/format.h>

#include "core/text.hpp"
#include "dg/access/energy_meter.hpp"
#include "dg/access/initial_fields.hpp"
#include "dg/access/point_sampler.hpp"
#include "parallel/gather.hpp"
#include "simulation/model/advice.hpp"
#include "simulation/stop_signals.hpp"
#include "stepping.hpp"

namespace curlew {
namespace {

EH<double> checked(const Fields& fields, const Point& position) {
  const EH<double> value{to_point(fields.E), to_point(fields.H)};
  if (std::isfinite(norm(value.E) + norm(value.H))) return value;
  throw InputError(Origin{"set_fields"},
                   fmt::format("the fields at {} m are not finite.", format_point(position)));
}

}  // namespace

class __attribute__((visibility("hidden"))) Simulation::Parts {
 public:
  Parts(const Options& options, const std::function<std::unique_ptr<Stepping>(Context&)>& make)
      : handles_signals(options.handles_signals), context(options), stepping(make(context)) {}

  /// Holds the signals during a call, unless they stay the program's own.
  std::unique_ptr<simulation::StopSignals> listen() const {
    return handles_signals ? std::make_unique<simulation::StopSignals>() : nullptr;
  }

  studies::SteppedRun& recording(const std::string& call) const {
    if (stepping->run() != nullptr) return *stepping->run();
    throw InputError(Origin{call}, "this Simulation does not record.");
  }

  void set_fields(const std::function<dg::InterpolationError()>& set) {
    stepping->expect_new_fields();
    simulation::point_out_unresolved_start(context.ranks.make_together(set), model.solver->space(),
                                           context.log);
  }

  bool handles_signals;
  Context context;
  std::unique_ptr<Stepping> stepping;
  simulation::FieldModel& model = stepping->model();
  mesh::Locator locator{model.part};
};

Simulation::Simulation(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
Simulation::Simulation(const Case& setup, const Options& options)
    : Simulation(std::make_unique<Parts>(
          options, [&](Context& context) { return Stepping::open_ended(setup, context); })) {}
Simulation Simulation::recording(const Case& setup, const std::filesystem::path& folder,
                                 const Options& options) {
  return Simulation(std::make_unique<Parts>(
      options, [&](Context& context) { return Stepping::recorded(setup, folder, options.resume, context); }));
}
Simulation::Simulation(Simulation&& other) noexcept = default;
Simulation& Simulation::operator=(Simulation&& other) noexcept = default;
Simulation::~Simulation() = default;

double Simulation::time() const { return parts_->stepping->time(); }
double Simulation::time_step() const { return parts_->stepping->time_step(); }

void Simulation::step(std::int64_t count) {
  if (count < 0) throw InputError(Origin{fmt::format("step({})", count)}, "the count cannot be negative.");
  const auto signals = parts_->listen();
  if (count > 0) parts_->stepping->step(count);
}

void Simulation::step_to(double time) {
  const double span = time - this->time();
  // A recording may stand half a step beyond the time that it was last asked for.
  const double least = parts_->stepping->run() != nullptr ? -time_step() : 0;
  if (!(span >= least && span < time_step() * simulation::RunLength::most_steps)) {
    throw InputError(Origin{fmt::format("step_to({})", time)},
                     fmt::format("the time is in seconds, and must lie within {} steps after {} s.",
                                 simulation::RunLength::most_steps, this->time()));
  }
  const auto signals = parts_->listen();
  if (span > 0) parts_->stepping->step_to(time);
}

bool Simulation::has_ended() const {
  return parts_->stepping->run() != nullptr && parts_->stepping->run()->has_ended();
}

Results Simulation::finish() {
  studies::SteppedRun& run = parts_->recording("finish");
  const auto signals = parts_->listen();
  run.advance_to(run.parts().grid().steps);
  return parts_->context.ranks.make_together([&] { return Results(run.folder()); });
}

std::filesystem::path Simulation::folder() const { return parts_->recording("folder").folder(); }

void Simulation::set_fields(const std::function<Fields(const Vector& position)>& fields) {
  parts_->set_fields([&] {
    return dg::set_fields(*parts_->model.solver, [&](const dg::FormulaPoint& site) {
      return checked(fields(to_vector(site.position)), site.position);
    });
  });
}

void Simulation::set_fields_at_once(
    const std::function<std::vector<Fields>(const std::vector<Vector>&)>& fields) {
  parts_->set_fields([&] {
    const std::vector<Point> sites = dg::field_sites(parts_->model.solver->space());
    std::vector<Vector> positions(sites.size());
    std::ranges::transform(sites, positions.begin(), to_vector);
    const std::vector<Fields> given = fields(positions);
    if (given.size() != sites.size()) {
      throw InputError(Origin{"set_fields"},
                       fmt::format("it got {} values for {} positions.", given.size(), sites.size()));
    }
    std::vector<EH<double>> values(sites.size());
    std::ranges::transform(given, sites, values.begin(), checked);
    return dg::set_fields_at_sites(*parts_->model.solver, values);
  });
}

std::vector<Fields> Simulation::sample(const std::vector<Vector>& positions, Outside outside) const {
  const parallel::Communicator& ranks = parts_->context.ranks;
  std::vector<Point> points(positions.size());
  std::ranges::transform(positions, points.begin(), to_point);
  if (!std::ranges::all_of(points, [](const Point& point) { return std::isfinite(norm(point)); })) {
    throw InputError(Origin{"sample"}, "the positions must be finite.");
  }
  const std::vector<mesh::Locator::Found> located = parts_->locator(points, ranks);
  std::vector<std::optional<mesh::PointInElement>> places;
  for (const mesh::Locator::Found& found : located) {
    if (!found.is_in_the_mesh && outside == Outside::refuse) {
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

  std::vector<Fields> fields(points.size(), {{NAN, NAN, NAN}, {NAN, NAN, NAN}});
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const double* const own = values.data() + field_components * i;
    if (located[i].is_in_the_mesh) fields[i] = {{own[0], own[1], own[2]}, {own[3], own[4], own[5]}};
  }
  return fields;
}

Fields Simulation::sample_at(const Vector& position) const { return sample({position})[0]; }

double Simulation::energy() const { return dg::EnergyMeter(*parts_->model.solver).total_joules(); }

std::vector<LiveParticle> Simulation::particles() const {
  studies::SteppedRun* const run = parts_->stepping->run();
  particles::Pic* const pic = run != nullptr ? run->parts().pic() : nullptr;
  std::vector<LiveParticle> all;
  if (pic == nullptr) return all;
  if (run->has_ended()) {
    throw InputError(Origin{"particles"}, "the run has ended. Its results have their final states.");
  }
  for (const auto& [point, id, weight, number] : gathered(parts_->context.ranks, pic->sample(1))) {
    const particles::Kinds::Kind& kind = pic->kinds()[number];
    all.push_back({to_vector(point.state.position), to_vector(point.state.momentum), kind.species.charge,
                   kind.species.mass, weight, point.state.time / si::c0, point.state.path, id, kind.set});
  }
  std::ranges::sort(all, {}, [](const LiveParticle& own) { return std::pair(own.set, own.id); });
  return all;
}

}  // namespace curlew
