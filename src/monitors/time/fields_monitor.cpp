#include <fmt/format.h>

#include <algorithm>

#include "core/stopwatch.hpp"
#include "core/text.hpp"
#include "dg/access/snapshot.hpp"
#include "dg/operator/capabilities.hpp"
#include "em/beam/bunch.hpp"
#include "io/files/background_worker.hpp"
#include "monitors/field_frames.hpp"
#include "monitors/monitor_case.hpp"

namespace curlew::monitors {
namespace {

/// The time loop only queues a copy to the host. It waits only if the disk is so far behind that every
/// snapshot is still in use.
class FieldsMonitor final : public Monitor {
 public:
  FieldsMonitor(const MonitorSettings& settings, const Subject& subject)
      : Monitor(frames_dataset(settings.name, true)),
        interval_(settings.every),
        solver_(subject.solver),
        space_(subject.space()),
        bunch_(subject.excitations.bunch.get()) {}

  void plan(const TimeGrid& grid, Log& /*log*/) override { grid_ = grid; }

  void shorten(const TimeGrid& grid) override { grid_ = grid; }

  void open(const std::filesystem::path& folder) override {
    frames_.emplace(folder, name(), arrays_, space_, times_);
    const int count = snapshot_count(space_.ranks.on_this_node().size());
    space_.ranks.together([&] {
      while (std::ssize(snapshots_) < count) snapshots_.push_back(std::make_unique<dg::Snapshot>(solver_));
    });
  }

  void observe(std::int64_t instant) override {
    if (interval_ ? !grid_.is_due(instant, *interval_) : instant != grid_.steps) return;
    const auto job = std::ssize(instants_);
    instants_.push_back(instant);

    const Stopwatch waiting;
    worker_.wait_for(job - std::ssize(snapshots_) + 1);
    seconds_waited_ += waiting.seconds();

    dg::Snapshot& snapshot = *snapshots_[job % snapshots_.size()];
    snapshot.capture();
    worker_.submit([this, &snapshot, job, seconds = grid_.time(instant)] {
      snapshot.wait();
      frames_->write(inherited_ + job, [&](mesh::LocalElement element, int /*suffix*/) {
        return total_of(snapshot.read(element), element, seconds);
      });
    });
  }

  void collect(std::int64_t instant) override {
    if (frames_up_to(instant) == published()) return;
    const std::int64_t own = space_.ranks.make_together([&] { return worker_.finished(); });
    const std::int64_t whole = std::min(space_.ranks.min(own), frames_up_to(instant));
    while (published() < whole) times_.push_back(grid_.time(instants_[published()]));
    frames_->publish(times_);
  }

  void serialize(const checkpoint::State& state, const Pause& pause) override {
    if (state.is_restoring()) {
      state.common("times", times_);
      inherited_ = std::ssize(times_);
      return;
    }
    is_stopping_ = pause.is_urgent;
    if (!is_stopping_) {
      worker_.wait_for(std::ssize(instants_));
      collect(pause.instant);
      frames_->sync();
    }
    // Frames still being written keep their numbers, so a resumed run lists those that reached the disk.
    std::vector<double> times = times_;
    for (std::int64_t job = published(); job < std::ssize(instants_); ++job) {
      times.push_back(grid_.time(instants_[job]));
    }
    state.common("times", times);
  }

  void close(std::int64_t instant, Log& log) override {
    worker_.wait_for(frames_up_to(instant));
    collect(instant);
    if (is_stopping_) frames_->sync();
    if (frames_->missing() > 0) {
      log.warn(fmt::format(
          "\"{}\" lacks {} from before the checkpoint. They have been moved, or the run was killed before it "
          "had written them.",
          name(), counted(frames_->missing(), "frame", "frames")));
    }
    constexpr double noticeable = 1;
    if (const double waited = space_.ranks.max(seconds_waited_); waited > noticeable) {
      log.warn(fmt::format(
          "the time loop waited {:.1f} s for the frames of \"{}\" to be written. A longer \"every\" "
          "would avoid that.",
          waited, name()));
    }
  }

 private:
  /// Near a bunch, the mesh holds only the scattered field.
  dg::ElementFields total_of(dg::ElementFields fields, mesh::LocalElement element, double seconds) const {
    if (bunch_ == nullptr || !bunch_->tube().holds(element)) return fields;
    const element::Shape shape = space_.part.shape(space_.part[element]);
    for (auto own = fields.begin(); const Barycentric& node : space_.element.nodes()) {
      *own = *own + dg::PiolaMap{shape.deformation(node)}.to_stored() *
                        bunch_->field_of(bunch_->tube().known_in(element), shape.position(node), seconds);
      ++own;
    }
    return fields;
  }

  std::int64_t published() const { return std::ssize(times_) - inherited_; }

  std::int64_t frames_up_to(std::int64_t instant) const {
    return std::upper_bound(instants_.begin(), instants_.end(), instant) - instants_.begin();
  }

  /// One snapshot per frame, limited to a quarter of this rank's share of free memory and to `most_bytes`.
  int snapshot_count(int ranks_on_node) const {
    constexpr double most_snapshots = 64;
    constexpr double most_bytes = 4e9;  // pinning takes about a second per gigabyte
    const double frames = interval_ ? grid_.end_time / std::max(*interval_, grid_.step) + 2 : 1;
    const double budget =
        std::min(most_bytes, static_cast<double>(device::free_host_bytes()) / (4.0 * ranks_on_node));
    const double each = 1.0 * field_bytes_per_element(space_.scheme) * std::max(1, space_.part.size());
    return static_cast<int>(std::clamp(std::min(frames, budget / each), 1.0, most_snapshots));
  }

  std::optional<double> interval_;
  const dg::Solver& solver_;
  const dg::Discretisation& space_;
  const em::Bunch* bunch_;
  io::FieldArrays arrays_{{""}, space_.scheme.precision == dg::Precision::float64};
  TimeGrid grid_{};
  std::optional<FieldFrames> frames_;
  std::int64_t inherited_ = 0;          // frames from before the run was resumed
  std::vector<std::int64_t> instants_;  // of the frames since
  std::vector<double> times_;           // of all published frames
  double seconds_waited_ = 0;
  bool is_stopping_ = false;
  std::vector<std::unique_ptr<dg::Snapshot>> snapshots_;
  io::BackgroundWorker worker_;  // declared last, so that it stops before its jobs' data are destroyed
};

}  // namespace

MonitorType fields_monitor() {
  const auto read = [](const config::Table& /*table*/, const MonitorContext& context) {
    const auto requirements = [settings = context.settings](const config::RunSize& size) {
      const double frames = settings.every ? size.instants(settings.every) : 1;
      return config::Requirements{
          .name = config::in_quotes(settings.name),
          .remedy = R"(a longer "every")",
          .results = {{settings.name + ".pvd", frames * (size.frame_bytes(1) + config::frame_index_bytes)}},
          .frames_in_time = frames};
    };
    return MonitorRecipe{requirements, maker_of<FieldsMonitor>(context.settings)};
  };
  return {"fields", "Frames of the whole fields, for ParaView.", {every_key("only at the end")}, read,
          nullptr,  {.with_a_phase = true, .with_a_bunch = true}};
}

}  // namespace curlew::monitors
