#include "coupling/trajectories.hpp"

#include <fmt/format.h>

#include <utility>

#include "coupling/particle_state.hpp"
#include "parallel/gather.hpp"
#include "particles/particle_results.hpp"

namespace curlew {
namespace {

constexpr std::int64_t most_points = 20'000'000;  // the root holds them all

}  // namespace

bool Trajectories::is_full() const { return std::ssize(points_) > most_points / ranks_.size(); }

void Trajectories::add_an_end(std::int64_t id, const Kinematics<double>& state) {
  if (!is_full()) points_.push_back({id, {state, {}}, false});
}

void Trajectories::keep(const State& state) { state.anywhere("points", points_); }

void Trajectories::write(const std::filesystem::path& path, Log& log) {
  if (ranks_.max(is_full() ? 1 : 0) > 0) {
    log.warn(fmt::format(
        "{} lacks later points, since it holds at most {}. Follow fewer particles, in a set of their own.",
        path.string(), most_points));
  }
  points_ = gathered_at_root(ranks_, std::move(points_));
  ranks_.on_root([&] {
    const auto key = [](const Entry& entry) {
      return std::tuple(entry.id, entry.point.state.time, !entry.has_fields);
    };
    std::sort(points_.begin(), points_.end(),
              [&](const Entry& a, const Entry& b) { return key(a) < key(b); });
    const auto is_repeat = [](const Entry& a, const Entry& b) {
      return a.id == b.id && a.point.state.time == b.point.state.time;
    };
    points_.erase(std::unique(points_.begin(), points_.end(), is_repeat), points_.end());
    Polylines lines = empty_trajectories();
    for (std::size_t i = 0; i < points_.size(); ++i) {
      const bool is_first = i == 0 || points_[i - 1].id != points_[i].id;
      const std::size_t beside = is_first ? std::min(i + 1, points_.size() - 1) : i - 1;
      if (!points_[i].has_fields && points_[beside].id == points_[i].id) {
        points_[i].point.fields = points_[beside].point.fields;
      }
      if (is_first) {
        lines.ids.push_back(points_[i].id);
        lines.sizes.push_back(0);
      }
      ++lines.sizes.back();
      append_point(points_[i].point, lines);
    }
    write_polylines(lines, path);
  });
}

}  // namespace curlew
