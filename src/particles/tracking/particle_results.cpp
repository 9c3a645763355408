#include "particles/tracking/particle_results.hpp"

#include <fmt/format.h>

#include <numeric>

#include "parallel/archive.hpp"
#include "particles/particle_case.hpp"

namespace curlew::particles {
namespace {

constexpr std::int64_t most_points = 20'000'000;  // the root holds them all, in 2.4 GB

struct Trajectories {
  std::vector<TrackPoint> points;
  std::vector<std::int64_t> sizes, ids;

  friend void serialize(auto& archive, Trajectories& own) { archive(own.points, own.sizes, own.ids); }
};

void append(const Trajectories& more, io::Polylines& lines) {
  for (const TrackPoint& point : more.points) append_point(point, lines);
  lines.sizes.insert(lines.sizes.end(), more.sizes.begin(), more.sizes.end());
  lines.ids.insert(lines.ids.end(), more.ids.begin(), more.ids.end());
}

}  // namespace

std::vector<std::string> species_names() {
  std::vector<std::string> names;
  for (const Species& species : known_species()) names.push_back(species.name);
  names.push_back(custom_species);
  return names;
}

std::vector<io::ColumnSpec> final_state_columns() {
  return parallel::table_columns(
      {parallel::integer_column("id"), parallel::word_column("species", species_names())},
      "weight,x_m,y_m,z_m,px_eV,py_eV,pz_eV,time_s,path_m",
      {parallel::word_column("status", swim_status_names)});
}

io::Polylines empty_trajectories() {
  return {.point_arrays = {{"momentum_eV", 3, {}},
                           {"E_V_per_m", 3, {}},
                           {"B_T", 3, {}},
                           {"path_m", 1, {}},
                           {"time_s", 1, {}}}};
}

void append_point(const TrackPoint& point, io::Polylines& lines) {
  const auto add = [](std::vector<double>& values, const Vec3<double>& v) {
    values.insert(values.end(), {v.x, v.y, v.z});
  };
  add(lines.points, point.state.position);
  add(lines.point_arrays[0].values, point.state.momentum);
  add(lines.point_arrays[1].values, point.fields.E);
  add(lines.point_arrays[2].values, point.fields.B);
  lines.point_arrays[3].values.push_back(point.state.path);
  lines.point_arrays[4].values.push_back(point.state.time / si::c0);
}

ParticleResults::ParticleResults(const ParticleSettings& settings, const std::filesystem::path& folder,
                                 const parallel::Communicator& ranks)
    : ranks_(ranks),
      table_(folder / settings.name, settings.table_format, final_state_columns(),
             ranks.make_together([&] { return expected_count(settings); }), ranks) {
  if (settings.has_trajectories) trajectory_file_ = folder / (settings.name + ".vtp");
}

void ParticleResults::add(const std::vector<Swimmer>& starts, const ParticleBatch& batch,
                          SwimEngine& engine) {
  table_.append(std::ssize(batch.swimmers), [&](std::int64_t i, parallel::TableRows& row) {
    write_final_state(batch.labels[i], batch.swimmers[i].state, batch.swimmers[i].status, row);
  });
  if (trajectory_file_) add_trajectories(starts, batch, engine);
}

void ParticleResults::add_trajectories(const std::vector<Swimmer>& starts, const ParticleBatch& ends,
                                       SwimEngine& engine) {
  if (points_so_far_ > most_points) return;
  std::int64_t own_points = 0;
  for (const Swimmer& swimmer : ends.swimmers) own_points += swimmer.points;
  const std::vector<std::int64_t> counts = ranks_.all_gather(own_points);
  std::int64_t place = std::accumulate(counts.begin(), counts.begin() + ranks_.rank(), points_so_far_);
  points_so_far_ = std::accumulate(counts.begin(), counts.end(), points_so_far_);

  Trajectories own;
  for (std::size_t i = 0; i < starts.size() && (place += ends.swimmers[i].points) <= most_points; ++i) {
    own.sizes.push_back(ends.swimmers[i].points);
    own.ids.push_back(ends.labels[i].id);
  }
  ranks_.together(
      [&] { own.points = engine.trajectories(std::span(starts).first(own.ids.size()), ends.swimmers); });
  if (!ranks_.is_root()) return ranks_.send(parallel::to_message(std::move(own)), 0);
  append(own, lines_);
  for (int rank = 1; rank < ranks_.size(); ++rank) {
    append(parallel::from_message<Trajectories>(ranks_.receive(rank)), lines_);
  }
}

void ParticleResults::serialize(const checkpoint::State& state) {
  table_.lend([&](const std::filesystem::path& path) { state.file("table", path); });
  state.common("points", points_so_far_);
  state.of_root("lines", lines_.points, lines_.sizes, lines_.ids);
  for (io::Polylines::Array& array : lines_.point_arrays) state.of_root(array.name, array.values);
}

void ParticleResults::commit(Log& log) {
  if (points_so_far_ > most_points) {
    log.warn(
        fmt::format("{} holds only the first trajectories, up to {} points. The table has every particle.",
                    trajectory_file_->string(), most_points));
  }
  table_.commit();
  if (trajectory_file_) ranks_.on_root([&] { write_polylines(lines_, *trajectory_file_); });
}

}  // namespace curlew::particles
