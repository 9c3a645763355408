#include "simulation/simulation.hpp"

#include <fmt/format.h>

#include "core/files.hpp"
#include "core/text.hpp"
#include "maxwell/energy_meter.hpp"
#include "maxwell/initial_fields.hpp"
#include "mesh/distribute.hpp"
#include "mesh/load_mesh.hpp"
#include "simulation/output_folder.hpp"
#include "simulation/placement.hpp"
#include "simulation/progress.hpp"

namespace curlew {
namespace {

MeshPart load_part(const MeshSettings& settings, const Simulation::MeshInspector& inspect,
                   const Communicator& ranks, Log& log) {
  const auto load = [&] {
    Mesh whole = load_mesh(settings, log);
    if (inspect) inspect(whole);
    if (!whole.curved_shapes.empty()) {
      log.warn(fmt::format(
          "{}: the solver uses only the corners of its curved tetrahedra, so curved faces become flat.",
          whole.outline.source));
    }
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

TimeGrid plan_steps(const RunLength& length, const TimeStepLimit& limit, Log& log) {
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

void point_out_suspect_units(const RunLength& length, const Scales& scales, Log& log) {
  constexpr double suspect_share = 0.01;
  if (!length.end_time || *length.end_time > suspect_share * scales.seconds()) return;
  log.warn(fmt::format("the mesh is {} across, and in the whole run light goes only {}. Check length_unit.",
                       format_quantity(scales.metres(), "m"),
                       format_quantity(si::c0 * *length.end_time, "m")));
}

void point_out_weak_fields(const Solver& solver, Log& log) {
  const Discretisation& space = solver.space();
  const double joules = space.ranks.make_together([&] { return EnergyMeter(solver); }).total_joules();
  const double typical_volts_per_metre = std::sqrt(joules / space.scales.joules());
  constexpr double least_in_single = 1e-25;
  if (joules == 0) {
    log.warn(
        "the fields start at zero and nothing drives them, so they stay zero. Set them under [initial].");
  } else if (space.scheme.precision == Precision::float32 && typical_volts_per_metre < least_in_single) {
    log.warn("the fields are so weak that single precision will lose digits. Scale them up, or use double.");
  }
}

void point_out_idle_monitors(const std::vector<MonitorSettings>& monitors, const TimeGrid& grid, Log& log) {
  if (monitors.empty()) log.info("monitors: none, so only the summary is written");
  for (const MonitorSettings& monitor : monitors) {
    constexpr double suspect_ratio = 1000;
    if (grid.steps == 0 || monitor.every.value_or(0) <= suspect_ratio * grid.end_time) continue;
    log.warn(fmt::format("monitor \"{}\" writes every {}, but the run lasts {}. A bare number is in seconds.",
                         monitor.name, format_quantity(*monitor.every, "s"),
                         format_quantity(grid.end_time, "s")));
  }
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
      part_(load_part(settings.mesh, inspect, ranks, log)) {
  const Scheme scheme = choose_scheme(settings.solver, *device_, ranks, log);
  ranks.together([&] {
    solver_.emplace(Discretisation(part_, Media(part_.outline, settings.materials, settings.boundaries, log),
                                   scheme, *device_, ranks));
  });
  log.info(fmt::format("solver: order {}, {} precision, {} pipeline", scheme.order,
                       name_of(scheme.precision, precision_names), name_of(scheme.pipeline, pipeline_names)));
  for (const MonitorSettings& monitor : settings.monitors) {
    monitors_.push_back(make_monitor(monitor, *solver_));
  }

  limit_ = find_time_step(*solver_);
  ranks.together([&] {
    grid_ = plan_steps(settings.solver.length, limit_, log);
    set_fields(*solver_, settings.initial);
  });
  point_out_suspect_units(settings.solver.length, solver_->space().scales, log);
  point_out_weak_fields(*solver_, log);
  point_out_idle_monitors(settings.monitors, grid_, log);
}

void Simulation::run(const std::filesystem::path& folder, const Stopwatch& clock) {
  RunSummary summary{.grid = grid_};
  std::optional<std::string>& error = summary.loop.error;
  const auto write = [&] {
    summary.wall_seconds = clock.seconds();
    write_summary(folder, solver_->space(), summary, log_);
  };
  try {
    for (const auto& monitor : monitors_) monitor->open(folder, grid_);
    summary.loop = run_time_loop(*solver_, grid_, monitors_, log_);
  } catch (const SharedError& shared) {
    error = shared.what();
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
