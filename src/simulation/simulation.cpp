#include "simulation/simulation.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/files.hpp"
#include "core/text.hpp"
#include "coupling/clusters.hpp"
#include "coupling/snapshots.hpp"
#include "maxwell/initial_fields.hpp"
#include "maxwell/layer_term.hpp"
#include "mesh/distribute.hpp"
#include "mesh/load_mesh.hpp"
#include "mesh/partition.hpp"
#include "simulation/advice.hpp"
#include "simulation/output_folder.hpp"
#include "simulation/placement.hpp"
#include "simulation/progress.hpp"
#include "simulation/stepping.hpp"
#include "simulation/timescales.hpp"

namespace curlew {
namespace {

MeshPart load_part(const Case& settings, const Simulation::MeshInspector& inspect, Backend backend,
                   const Communicator& ranks, Log& log) {
  const auto load = [&] {
    Mesh whole = load_mesh(settings.mesh.value(), log);
    inspect(whole);
    prepare_mesh(whole, settings.materials, settings.boundaries, log);
    bond_feeds(settings.sources, settings.ports, whole);
    for (const MonitorSettings& monitor : settings.monitors) {
      if (const auto* kind = monitor.part<SurfaceSpectrumSettings>()) bond_across(kind->surface, whole);
    }
    plan_time_levels(settings, backend, ranks.size(), whole, log);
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
void check_stiffness(double duration, const TimeStepLimit& limit, Log& log) {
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
  if (limit.times_shorter > crippling && duration > many_steps * limit.seconds) {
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

TimeGrid fixed_grid(const RunLength& length, double step, Log& log) {
  if (length.end_time && *length.end_time / step > RunLength::most_steps) {
    throw InputError(
        length.origin,
        fmt::format("that takes {:.3g} steps of {}, and a run may have {}. Check this time's unit (a bare "
                    "number is in seconds), and length_unit.",
                    *length.end_time / step, format_quantity(step, "s"), RunLength::most_steps));
  }
  const TimeGrid grid = length.end_time ? TimeGrid::up_to(*length.end_time, step)
                                        : TimeGrid::of_steps(length.steps.value(), step);
  log.info(fmt::format("time: {} of {}, to {}", counted(grid.steps, "step", "steps"),
                       format_quantity(grid.step, "s"), format_quantity(grid.end_time, "s")));
  return grid;
}

TimeGrid open_grid(const Case& settings, const Media& media, const Timescales& times, double step, Log& log) {
  const auto listens = [](const MonitorSettings& monitor) {
    return monitor.part<ResonancesSettings>() != nullptr;
  };
  const auto sums = [](const MonitorSettings& monitor) {
    return monitor.part<SpectrumSettings>() != nullptr;
  };
  const std::vector<MonitorSettings>& monitors = settings.monitors;
  if (!media.has_losses() && (std::none_of(monitors.begin(), monitors.end(), listens) ||
                              std::any_of(monitors.begin(), monitors.end(), sums))) {
    throw InputError(
        settings.solver.length.origin,
        R"(nothing in this model absorbs, so the fields never die away. Give "end_time", or add a PML, an absorbing wall or a port.)");
  }
  const double shortest = times.drive_end + times.crossing;
  if (shortest / step > 0.5 * RunLength::most_steps) {
    throw InputError(settings.sources.front().waveform.origin(),
                     fmt::format("the pulses last {}, which is {:.3g} steps. Check the band's unit (a bare "
                                 "number is in Hz), and length_unit.",
                                 format_quantity(times.drive_end, "s"), shortest / step));
  }
  log.info(fmt::format("time: steps of {}, until the results have converged, and at least to {}",
                       format_quantity(step, "s"), format_quantity(shortest, "s")));
  return Convergence::open_grid(times, step, RunLength::most_steps);
}

void point_out_limiting_element(const TimeStepLimit& limit, bool has_levels, Log& log) {
  constexpr double costly_ratio = 50;
  if (limit.times_quicker > costly_ratio) {
    log.warn(fmt::format(
        "element {} at {} m limits the time step: a wave crosses it {:.0f} times sooner than a typical "
        "element. A better mesh there would make the run faster{}.",
        limit.element.value(), format_point(limit.position), limit.times_quicker,
        has_levels ? ", though local steps make up for much of it" : ""));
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
      part_(load_part(
          settings,
          [&](const Mesh& mesh) {
            if (inspect) inspect(mesh);
            if (tallies_on_its_mesh(settings)) whole_mesh_ = mesh;
          },
          device_->backend(), ranks, log)) {
  Scheme scheme = choose_scheme(settings.solver, has_general_elements(part_.outline, settings.materials),
                                *device_, ranks, log);
  const Media media = ranks.make_together(
      [&] { return Media(part_.outline, settings.materials, settings.boundaries, log, settings.ports); });
  scheme.integrator = choose_integrator(settings, part_, media, ranks);
  ranks.together([&] { solver_.emplace(Discretisation(part_, media, scheme, *device_, ranks)); });
  log.info(fmt::format("solver: order {}, {} precision, {} pipeline, {} integrator", scheme.order,
                       name_of(scheme.precision, precision_names), name_of(scheme.pipeline, pipeline_names),
                       name_of(scheme.integrator, integrator_names)));

  const std::optional<Band> band = band_of(settings);
  add_layer_terms(*solver_, band, log);
  limit_ = find_time_step(*solver_);
  feeds_.emplace(*solver_, settings.sources, settings.ports, band, log);
  ranks.together([&] { applied_ = load_applied_fields(settings.applied_fields, log); });
  if (!settings.particles.empty()) {
    swarm_.emplace(
        SwarmSettings{settings.particles, settings.swim, applied_, settings.tallies, settings.seed}, *solver_,
        log);
  }
  add_monitors(settings);
  plan_time(settings);
  start_fields(*solver_, settings.initial, log);
  if (swarm_) swarm_->start(grid_, std::exchange(whole_mesh_, std::nullopt), feeds_->driven_elements);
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

void Simulation::add_monitors(const Case& settings) {
  for (const MonitorSettings& monitor : settings.monitors) {
    if (const auto* kind = monitor.part<SParameterSettings>()) {
      sweep_ = {monitors_.size(), kind->reference.value()};
    }
    monitors_.push_back(make_monitor(monitor, {*solver_, *feeds_, swarm()}));
    if (swarm_ && std::holds_alternative<FieldsSettings>(monitor.kind)) {
      monitors_.push_back(make_snapshots(monitor, *swarm_, ranks_));
    }
  }
}

void Simulation::plan_time(const Case& settings) {
  const RunLength& length = settings.solver.length;
  const Discretisation& space = solver_->space();
  if (swarm_) {
    const double longest = swarm_->longest_step();
    ranks_.together([&] { shorten_for(longest, settings, limit_, log_); });
  }
  if (length.ends_by_itself()) timescales_ = find_timescales(settings, space, 0, limit_.seconds);
  ranks_.together([&] {
    check_stiffness(timescales_ ? timescales_->drive_end : length.end_time.value_or(0), limit_, log_);
    grid_ = timescales_ ? open_grid(settings, space.media, *timescales_, limit_.seconds, log_)
                        : fixed_grid(length, limit_.seconds, log_);
  });
  point_out_limiting_element(limit_, part_.outline.level_count() > 1, log_);
  const auto sums = [](const MonitorSettings& monitor) {
    return monitor.part<SpectrumSettings>() != nullptr;
  };
  if (!timescales_ && std::any_of(settings.monitors.begin(), settings.monitors.end(), sums)) {
    timescales_ = find_timescales(settings, space, grid_.end_time, grid_.step);
  }
}

LoopResult Simulation::run_pass(std::span<const std::unique_ptr<Monitor>> monitors) {
  if (!timescales_) return run_time_loop(*solver_, grid_, monitors, log_, swarm());
  std::optional<Convergence> convergence;
  ranks_.together([&] { convergence.emplace(*solver_, grid_, *timescales_, monitors); });
  LoopResult loop = run_time_loop(*solver_, grid_, monitors, log_, swarm(), &*convergence);
  if (!grid_.fewest_steps || loop.error) return loop;
  const std::string end = format_quantity(grid_.time(loop.steps), "s");
  if (convergence->error() <= Convergence::tolerance) {
    log_.info("converged at t = " + end);
  } else {
    log_.warn(
        fmt::format("the run gave up at t = {}, since something still rings. For a sharp resonance, give a "
                    "later end_time.",
                    end));
  }
  return loop;
}

void Simulation::drive_other_ports(LoopResult& so_far) {
  const auto monitor = std::span(monitors_).subspan(sweep_->monitor, 1);
  std::vector<Port>& ports = feeds_->ports;
  for (std::size_t port = 1; port < ports.size() && !so_far.error; ++port) {
    log_.info(fmt::format("driving port {} of {}", port + 1, ports.size()));
    ports[port - 1].stop_driving();
    ports[port].drive(sweep_->pulse, 1);
    solver_->clear();
    Log quiet;
    monitor.front()->plan(grid_, quiet);
    so_far.add(run_pass(monitor));
  }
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
    summary.loop = run_pass(monitors_);
    if (sweep_) drive_other_ports(summary.loop);
    for (const auto& monitor : monitors_) {
      if (auto report = monitor->report()) summary.spectra.push_back(std::move(*report));
    }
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
