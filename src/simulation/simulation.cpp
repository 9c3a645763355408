#include "simulation/simulation.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/files.hpp"
#include "core/text.hpp"
#include "coupling/clusters.hpp"
#include "coupling/snapshots.hpp"
#include "maxwell/initial_fields.hpp"
#include "maxwell/sources.hpp"
#include "mesh/distribute.hpp"
#include "mesh/load_mesh.hpp"
#include "simulation/advice.hpp"
#include "simulation/output_folder.hpp"
#include "simulation/placement.hpp"
#include "simulation/progress.hpp"

namespace curlew {
namespace {

MeshPart load_part(const Case& settings, const Simulation::MeshInspector& inspect, const Communicator& ranks,
                   Log& log) {
  const auto load = [&] {
    Mesh whole = load_mesh(settings.mesh.value(), log);
    inspect(whole);
    prepare_mesh(whole, settings.materials, settings.boundaries, log);
    return whole;
  };
  MeshPart part = distribute_mesh(load, ranks);
  const MeshOutline& mesh = part.outline;
  log.info(fmt::format("mesh: {}, {}, from {} to {} m", mesh.source,
                       counted(mesh.element_count, "tetrahedron", "tetrahedra"),
                       format_point(mesh.bounds.min), format_point(mesh.bounds.max)));
  if (ranks.size() > 1) {
    const auto fewest = ranks.min(part.size());
    const double most = ranks.max(part.size());
    const double shared = ranks.sum(static_cast<double>(part.shared_faces.size())) / 2;
    log.info(fmt::format("partition: {} to {} tetrahedra a rank, {} shared faces", fewest, most, shared));
  }
  return part;
}

// By how much a time step is shortened, and how long a run then is.
constexpr double costly = 2, crippling = 100, many_steps = 1e6;

/// A medium that makes the run longer is pointed out, and one that makes it all but endless is refused.
void check_stiffness(const RunLength& length, const TimeStepLimit& limit, Log& log) {
  if (limit.times_shorter < costly) return;
  const Material& material = limit.medium->material;
  const Stiffness rates = material.stiffness();
  const bool is_conductor = material.conductivity / si::eps0 >
                            material.permittivity.least() * std::max(rates.decay / 2, rates.oscillation);
  const std::string problem = fmt::format(
      "this medium is stiff: it forces a time step of {}, {:.3g} times shorter than the mesh needs. {}",
      format_quantity(limit.seconds, "s"), limit.times_shorter,
      is_conductor
          ? R"(Leave the conductor out of the mesh, and give its surface a wall: type = "impedance" with this conductivity, or "pec".)"
          : R"(Add the strength of a pole far above the band to the permittivity instead, and give a metal an "impedance" wall.)");
  if (limit.times_shorter > crippling && length.end_time.value_or(0) > many_steps * limit.seconds) {
    throw InputError(limit.medium->origin, problem);
  }
  log.warn(limit.medium->origin.text + ": " + problem);
}

void start_fields(Solver& solver, const InitialFields& initial, Log& log) {
  const Communicator& ranks = solver.space().ranks;
  const SavedFieldsUse use = ranks.make_together([&] { return set_fields(solver, initial); });
  if (use.time) log.info("initial fields: the frame at " + format_quantity(*use.time, "s"));
  constexpr double noticeable = 0.05;
  if (const double overshoot = ranks.max(use.overshoot); overshoot > noticeable) {
    log.warn(
        fmt::format("the mesh reaches beyond that of the saved fields, by {:.0f}% of a cell, and they are "
                    "extrapolated there. Check that both are of the same model.",
                    100 * overshoot));
  }
}

bool tallies_on_its_mesh(const Case& settings) {
  return std::any_of(settings.tallies.begin(), settings.tallies.end(), [](const TallySettings& tally) {
    return std::holds_alternative<SolverCells>(tally.cells);
  });
}

/// As with a stiff medium, a dense plasma is pointed out, or refused.
void shorten_for(double longest, const Case& settings, TimeStepLimit& limit, Log& log) {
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

bool has_general_elements(const MeshOutline& mesh, const std::vector<MaterialSettings>& materials) {
  return mesh.geometry_order > 1 ||
         std::any_of(materials.begin(), materials.end(),
                     [](const MaterialSettings& each) { return !each.material.is_isotropic(); });
}

TimeGrid plan_steps(const RunLength& length, const TimeStepLimit& limit, Log& log) {
  check_stiffness(length, limit, log);
  if (length.end_time && *length.end_time / limit.seconds > RunLength::most_steps) {
    throw InputError(
        length.origin,
        fmt::format("that takes {:.3g} steps of {}, and a run may have {}. Check this time's unit (a bare "
                    "number is in seconds), and length_unit.",
                    *length.end_time / limit.seconds, format_quantity(limit.seconds, "s"),
                    RunLength::most_steps));
  }
  const TimeGrid grid = length.end_time ? TimeGrid::up_to(*length.end_time, limit.seconds)
                                        : TimeGrid::of_steps(length.steps, limit.seconds);
  log.info(fmt::format("time: {} of {}, to {}", counted(grid.steps, "step", "steps"),
                       format_quantity(grid.step, "s"), format_quantity(grid.end_time, "s")));
  constexpr double costly_ratio = 50;
  if (limit.times_quicker > costly_ratio) {
    log.warn(fmt::format(
        "element {} at {} m limits the time step: a wave crosses it {:.0f} times sooner than a typical "
        "element. A better mesh there would make the run faster.",
        limit.element.value(), format_point(limit.position), limit.times_quicker));
  }
  return grid;
}

}  // namespace

Case load_case(const std::filesystem::path& file, const std::vector<std::string>& overrides,
               const Communicator& ranks) {
  std::string text;
  ranks.on_root([&] { text = read_file(file, Origin{"the case file"}); });
  ranks.broadcast(text);
  return ranks.make_together([&] { return parse_case(text, file, overrides); });
}

Simulation::Simulation(const Case& settings, const Communicator& ranks, Log& log,
                       const MeshInspector& inspect)
    : ranks_(ranks),
      log_(log),
      device_(choose_device(settings.solver.backend, ranks, log)),
      part_(load_part(
          settings,
          [&](const Mesh& mesh) {
            if (inspect) inspect(mesh);
            if (tallies_on_its_mesh(settings)) whole_mesh_ = mesh;
          },
          ranks, log)) {
  const Scheme scheme = choose_scheme(
      settings.solver, has_general_elements(part_.outline, settings.materials), *device_, ranks, log);
  ranks.together([&] {
    solver_.emplace(Discretisation(part_, Media(part_.outline, settings.materials, settings.boundaries, log),
                                   scheme, *device_, ranks));
  });
  log.info(fmt::format("solver: order {}, {} precision, {} pipeline", scheme.order,
                       name_of(scheme.precision, precision_names), name_of(scheme.pipeline, pipeline_names)));
  std::vector<int> driven;
  for (const SourceSettings& source : settings.sources) {
    for (const int element : add_source(*solver_, source)) driven.push_back(element);
  }
  ranks.together([&] { applied_ = load_applied_fields(settings.applied_fields, log); });
  if (!settings.particles.empty()) {
    swarm_.emplace(
        SwarmSettings{settings.particles, settings.swim, applied_, settings.tallies, settings.seed}, *solver_,
        log);
  }
  for (const MonitorSettings& monitor : settings.monitors) {
    monitors_.push_back(make_monitor(monitor, *solver_, swarm()));
    if (swarm_ && std::holds_alternative<FieldsSettings>(monitor.kind)) {
      monitors_.push_back(make_snapshots(monitor, *swarm_, ranks));
    }
  }

  limit_ = find_time_step(*solver_);
  if (swarm_) {
    const double longest = swarm_->longest_step();
    ranks.together([&] { shorten_for(longest, settings, limit_, log); });
  }
  ranks.together([&] { grid_ = plan_steps(settings.solver.length, limit_, log); });
  start_fields(*solver_, settings.initial, log);
  if (swarm_) swarm_->start(grid_, std::exchange(whole_mesh_, std::nullopt), driven);
  for (int stream = 0; const ClusterSettings& set : settings.clusters) {
    auto clusters = std::make_unique<Clusters>(
        set, stream++,
        ClusterContext{settings.swim, applied_, &*solver_, scheme.precision == Precision::float64,
                       settings.seed, *device_, ranks});
    clusters->start(grid_);
    monitors_.push_back(std::move(clusters));
  }
  resolution_ = find_resolution(settings, solver_->space());
  advise(settings, *solver_, grid_, resolution_, log);
  ranks.together([&] {
    for (const SourceSettings& source : settings.sources) source.waveform.check(grid_.end_time, grid_.step);
    for (const auto& monitor : monitors_) monitor->plan(grid_, log);
  });
}

void Simulation::run(const std::filesystem::path& folder, const Stopwatch& clock) {
  RunSummary summary{.grid = grid_};
  std::optional<std::string>& error = summary.loop.error;
  const auto write = [&] {
    summary.wall_seconds = clock.seconds();
    write_summary(folder, solver_->space(), summary, log_);
  };
  try {
    for (const auto& monitor : monitors_) monitor->open(folder);
    summary.loop = run_time_loop(*solver_, grid_, monitors_, log_, swarm());
    if (swarm_) summary.particles = swarm_->finish(folder);
  } catch (const SharedError& shared) {
    error = error.value_or(shared.what());
  } catch (const std::exception& own) {
    // A fault of the device, which only this rank knows of. It is about to end them all.
    error = as_error(own).what();
    write();
    throw;
  }
  summary.device_bytes = ranks_.max(static_cast<double>(device_->peak_bytes()));
  try {
    ranks_.on_root(write);
  } catch (const SharedError& unwritten) {
    error = error.value_or(unwritten.what());  // the first cause says more
  }
  if (error) throw SharedError(*error);
  log_.info(fmt::format("finished: {} in {}, at {:.3g} GDOF/s. The results are in {}",
                        counted(summary.loop.steps, "step", "steps"),
                        format_duration(summary.loop.wall_seconds), summary.loop.gdof_per_second,
                        folder.string()));
}

}  // namespace curlew
