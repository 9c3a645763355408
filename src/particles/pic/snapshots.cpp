#include "particles/pic/snapshots.hpp"

#include <fmt/format.h>

#include <deque>

#include "io/vtk/vtk_series.hpp"
#include "parallel/gather.hpp"
#include "particles/tracking/particle_results.hpp"

namespace curlew::particles {
namespace {

std::string snapshots_name(const std::string& monitor) { return monitor + "_particles"; }

class Snapshots final : public monitors::Participant {
 public:
  Snapshots(const monitors::MonitorSettings& settings, Pic& pic, parallel::Communicator ranks)
      : name_(snapshots_name(settings.name)),
        interval_(settings.every),
        pic_(pic),
        ranks_(std::move(ranks)) {}

  void plan(const monitors::TimeGrid& grid, Log& log) override {
    constexpr std::int64_t most = 1'000'000;
    grid_ = grid;
    id_step_ = 1 + std::max<std::int64_t>(0, pic_.count() - 1) / most;
    if (id_step_ > 1) {
      log.info(fmt::format("{}: shows the particles whose ids are multiples of {}", name_, id_step_));
    }
  }

  void open(const std::filesystem::path& folder) override {
    ranks_.on_root([&] { series_.emplace(folder, name_, times_); });
  }

  void observe(std::int64_t instant) override {
    if (interval_ ? grid_.is_due(instant, *interval_) : instant == grid_.steps) {
      waiting_.emplace_back(instant, pic_.sample(id_step_));
    }
  }

  void collect(std::int64_t instant) override {
    for (; !waiting_.empty() && waiting_.front().first <= instant; waiting_.pop_front()) {
      std::vector<ParticleSample> seen = gathered_at_root(ranks_, std::move(waiting_.front().second));
      times_.push_back(grid_.time(waiting_.front().first));
      ranks_.on_root([&] { series_.value().add(times_.back(), points_of(seen)); });
    }
  }

  void serialize(const checkpoint::State& state, const monitors::Pause& /*pause*/) override {
    if (!state.is_restoring()) ranks_.on_root([&] { series_.value().sync(); });
    state.common("times", times_);
  }

 private:
  io::Polylines points_of(std::vector<ParticleSample>& seen) const {
    std::ranges::sort(seen, {}, [](const ParticleSample& own) { return std::pair(own.kind, own.id); });
    io::Polylines points = empty_trajectories();
    std::array<io::Polylines::Array, 3> more{
        {{"kinetic_energy_eV", 1, {}}, {"weight", 1, {}}, {"set", 1, {}}}};
    for (const ParticleSample& own : seen) {
      const Kinds::Kind& kind = pic_.kinds()[own.kind];
      append_point(own.point, points);
      points.ids.push_back(own.id);
      more[0].values.push_back(kinetic_energy(own.point.state.momentum, kind.species.mass));
      more[1].values.push_back(own.weight);
      more[2].values.push_back(kind.set);
    }
    points.point_arrays.insert(points.point_arrays.end(), more.begin(), more.end());
    return points;
  }

  std::string name_;
  std::optional<double> interval_;
  Pic& pic_;
  parallel::Communicator ranks_;
  monitors::TimeGrid grid_{};
  std::int64_t id_step_ = 1;
  std::optional<io::PointSeries> series_;
  std::vector<double> times_;  // of its frames
  std::deque<std::pair<std::int64_t, std::vector<ParticleSample>>> waiting_;
};

}  // namespace

std::unique_ptr<monitors::Participant> make_snapshots(const monitors::MonitorSettings& settings, Pic& pic,
                                                      const parallel::Communicator& ranks) {
  return std::make_unique<Snapshots>(settings, pic, ranks);
}

config::ResultFile snapshot_file(const std::string& monitor, double frames,
                                 const std::vector<ParticleSettings>& sets, const config::RunSize& size) {
  // Particles may start late or end early, so only those that fill the model are sure to be in a frame.
  double shown = 0;
  for (std::size_t set = 0; set < size.particles.size(); ++set) {
    if (sets[set].source.fills_the_model) shown += size.particles[set];
  }
  return {snapshots_name(monitor) + ".pvd",
          frames * (config::point_bytes(std::min(shown, 1e6), 15) + config::frame_index_bytes)};
}

}  // namespace curlew::particles
