#include "particles/clusters/clusters.hpp"

#include <fmt/format.h>

#include "core/stopwatch.hpp"
#include "core/text.hpp"
#include "particles/clusters/cluster_motion.hpp"

namespace curlew::particles {

constexpr double usual_rows = 100;

monitors::TimeGrid cluster_grid(const ClusterSettings& settings, const SwimSettings& swim) {
  constexpr double rounding = 1 + 1e-9;
  // An adaptive step is no longer than the default row interval, since a formula may change at any time.
  const double row = std::min(settings.every.value_or(swim.end_time), swim.end_time / usual_rows);
  const double step = swim.has_fixed_time_step() ? swim.time_step.value_or(row) : row;
  return monitors::TimeGrid::up_to(swim.end_time, rounding * step);
}

void Clusters::start(const monitors::TimeGrid& grid) {
  grid_ = grid;
  interval_ = settings_.every.value_or(grid.end_time / usual_rows);
  constexpr double most_points = 1e7;  // The root has to hold them all.
  const double rows = grid.end_time / std::max(interval_, grid.step) + 2;
  if (settings_.has_trajectories) {
    followed_ = std::min(
        settings_.count,
        1 + static_cast<std::int64_t>(most_points / rows / static_cast<double>(settings_.sites.size())));
  }
  // A launch does about a second's work, so that even a run with few rows can be stopped.
  const double site_steps =
      (context_.device.backend() == device::Backend::cuda ? 1e10 : 1e7) * context_.ranks.size();
  steps_at_once_ = std::llround(
      std::clamp(site_steps / static_cast<double>(settings_.count * settings_.sites.size()), 1.0, 1e5));
  set_ = make_cluster_set(settings_, stream_, grid, context_);
}

bool Clusters::moves_at(std::int64_t instant) const {
  return context_.solver != nullptr || !context_.swim.has_fixed_time_step() ||
         grid_.is_due(instant, interval_) || instant % steps_at_once_ == 0;
}

void Clusters::serialize(const checkpoint::State& state, const monitors::Pause& pause) {
  set_->serialize(state, pause.instant);
  state.of_root("trajectories", frames_);
  if (state.version() >= 2) state.common("means", followed_, rows_, first_, last_);
  if (state.is_restoring()) {
    resumed_ = state;
  } else {
    means_->lend([&](const std::filesystem::path& draft) { state.file("table", draft); });
  }
}

void Clusters::open(const std::filesystem::path& folder) {
  folder_ = folder;
  means_.emplace(
      folder / (settings_.name + "_means"), io::TableFormat::csv,
      parallel::table_columns(
          {},
          "time_s,clusters,dipole_x_C_m,dipole_y_C_m,dipole_z_C_m,kinetic_J,dipole_energy_J,energy_J,"
          "temperature_K"),
      0, context_.ranks);
  const std::optional<checkpoint::State> resumed = std::exchange(resumed_, std::nullopt);
  if (!resumed) return;
  if (resumed->version() >= 2) {
    return means_->lend([&](const std::filesystem::path& draft) { resumed->file("table", draft); });
  }
  std::vector<std::pair<double, ClusterMeans>> rows;
  resumed->common("means", followed_, rows);
  for (const auto& [time, means] : rows) add_row(time, means);
}

void Clusters::observe(std::int64_t instant) {
  const bool is_due = grid_.is_due(instant, interval_);
  if (failure_ || !moves_at(instant)) return;
  set_->advance(instant, is_due);
  if (!is_due) return;
  try {
    add_row(grid_.time(instant), set_->means());
    if (instant == grid_.steps) set_->conclude();
  } catch (const parallel::SharedError& error) {
    failure_ = error;
  }
  if (followed_ > 0) frames_.push_back(set_->records(followed_));
}

void Clusters::collect(std::int64_t /*instant*/) {
  if (failure_) throw parallel::SharedError(*failure_);
}

void Clusters::run(std::int64_t first, const std::function<bool(std::int64_t)>& pause, Log& log) {
  Stopwatch since_report;
  for (std::int64_t instant = first; instant <= grid_.steps && !failure_; ++instant) {
    if (instant > first && moves_at(instant) && !pause(instant)) return;
    const std::int64_t rows = rows_;
    observe(instant);
    if (rows_ == rows || since_report.seconds() < (log.is_live() ? 0.5 : 10)) continue;
    const double share = grid_.time(instant) / grid_.end_time;
    log.progress(fmt::format("{}: {:.0f}%", settings_.name, 100 * share), share);
    since_report = {};
  }
  collect(grid_.steps);
}

void Clusters::add_row(double time, const ClusterMeans& means) {
  if (rows_++ == 0) first_ = means;
  last_ = means;
  means_->append(context_.ranks.is_root() && means.count > 0 ? 1 : 0,
                 [&](std::int64_t /*index*/, parallel::TableRows& row) {
                   const auto& [count, dipole, kinetic, in_the_field, temperature] = means;
                   row(time, count, dipole.x, dipole.y, dipole.z, kinetic, in_the_field,
                       kinetic + in_the_field, temperature);
                 });
}

void Clusters::write_trajectories() const {
  io::Polylines lines{.point_arrays = {{"velocity_m_per_s", 3, {}}, {"time_s", 1, {}}, {"site", 1, {}}}};
  for (std::size_t line = 0; line < frames_.front().size(); ++line) {
    lines.ids.push_back(frames_.front()[line].cluster);
    lines.sizes.push_back(std::ssize(frames_));
    for (const std::vector<SiteRecord>& frame : frames_) {
      const SiteRecord& own = frame.at(line);
      for (int axis = 0; axis < 3; ++axis) {
        lines.points.push_back(own.position[axis]);
        lines.point_arrays[0].values.push_back(own.velocity[axis]);
      }
      lines.point_arrays[1].values.push_back(own.time);
      lines.point_arrays[2].values.push_back(own.site);
    }
  }
  write_polylines(lines, folder_ / (settings_.name + ".vtp"));
}

void Clusters::close(std::int64_t instant, Log& log) {
  const parallel::Communicator& ranks = context_.ranks;
  means_->commit();
  ranks.on_root([&] {
    if (!frames_.empty()) write_trajectories();
  });
  collect(instant);
  if (instant < grid_.steps) return;  // The leapfrog velocities are not synchronised here.

  const std::vector<SiteRecord> records = set_->records(settings_.count);
  parallel::TableWriter file(
      folder_ / settings_.name, io::TableFormat::csv,
      parallel::table_columns({parallel::integer_column("cluster"), parallel::word_column("site", {})},
                              "x_m,y_m,z_m,vx_m_per_s,vy_m_per_s,vz_m_per_s,time_s",
                              {parallel::word_column("status", {})}),
      0, ranks);
  file.append(std::ssize(records), [&](std::int64_t i, parallel::TableRows& row) {
    constexpr std::array statuses{"time_limit", "absorbed", "started_outside"};
    const auto& [cluster, site, status, is_coarse, x, v, time] = records[i];
    row(cluster, settings_.sites[site].name, x.x, x.y, x.z, v.x, v.y, v.z, time,
        statuses[static_cast<int>(status)]);
  });
  file.commit();

  log.info(last_.count == 0
               ? settings_.name + ": none is left in flight"
               : fmt::format("{}: {:.0f} of {} in flight, at {:.4g} K, with a mean dipole of {} C m",
                             settings_.name, last_.count, settings_.count, last_.temperature,
                             format_point(last_.dipole)));
  if (std::ranges::any_of(records,
                          [](const SiteRecord& site) { return norm(site.velocity) > si::c0 / 10; })) {
    log.warn(fmt::format(
        "sites of \"{}\" end at over a tenth of the speed of light, but clusters move by Newton's laws.",
        settings_.name));
  }
  if (std::ranges::any_of(records, &SiteRecord::is_coarse)) {
    log.warn(
        fmt::format("the field on \"{}\" changed too suddenly for steps that adapt. Beside \"tolerance\", "
                    "give a \"time_step\" that resolves it.",
                    settings_.name));
  }
  if (const double outside = static_cast<double>(settings_.count) - first_.count; outside > 0) {
    log.warn(fmt::format("{:.0f} of \"{}\" started outside the mesh, and did not move. Check length_unit.",
                         outside, settings_.name));
  }
  if (followed_ > 0 && followed_ < settings_.count) {
    log.warn(fmt::format("{}.vtp holds only the first {} clusters. A longer \"every\" makes room for more.",
                         settings_.name, followed_));
  }
}

config::Requirements requirements_of(const ClusterSettings& set, const config::RunSize& size) {
  const auto count = static_cast<double>(set.count), sites = count * static_cast<double>(set.sites.size());
  const double site_bytes = size.real_bytes == sizeof(double) ? sizeof(Site<double>) : sizeof(Site<float>);
  const double state = count * sizeof(ClusterHead) + sites * site_bytes;
  const double rows = set.every ? size.instants(set.every) : 0, table = config::table_bytes(sites, 8);
  config::Requirements needs{
      .name = config::in_quotes(set.name),
      .remedy = rows > sites ? R"(a longer "every")" : "fewer clusters",
      .results = {{set.name + ".csv", table}, {set.name + "_means.csv", config::table_bytes(rows, 9)}},
      .checkpoint_bytes = state + config::table_bytes(rows, 9),
      .device_bytes = state + count * sizeof(ClusterReading),
      .host_bytes = state,
      .root_bytes = sites * sizeof(SiteRecord) + 2 * table,
      .is_comparable = true};
  if (set.has_trajectories) needs.results.push_back({set.name + ".vtp"});
  return needs;
}

results::Dataset dataset_of(const ClusterSettings& set) {
  const auto means = [](const results::Dataset& result) {
    const results::ResultTable table(result.folder, result.name + "_means");
    return std::vector<results::Figure>{
        line_chart(table, results::time_axis,
                   {"mean dipole", "C m", {"dipole_x_C_m", "dipole_y_C_m", "dipole_z_C_m"}}),
        line_chart(table, results::time_axis, {"temperature", "K", {"temperature_K"}})};
  };
  return {.name = set.name,
          .variables = {{"position", "m", {"x_m", "y_m", "z_m"}, "position_m", false}},
          .own_figures = means,
          .index = {"cluster", "site"}};
}

}  // namespace curlew::particles
