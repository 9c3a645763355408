#include "particles/pic/trajectories.hpp"

#include <fmt/format.h>

#include "parallel/gather.hpp"
#include "particles/push/particle_record.hpp"
#include "particles/tracking/particle_results.hpp"

namespace curlew::particles {

Trajectories::Trajectories(const PicSetup& setup, const Kinds& kinds) : setup_(setup), kinds_(kinds) {
  for (int set = 0; set < std::ssize(setup.sets); ++set) {
    if (setup.sets[set].has_trajectories) sets_.try_emplace(set);
  }
}

bool Trajectories::is_full(const std::vector<Entry>& points) const {
  return std::ssize(points) > most_points / setup_.space.ranks.size();
}

void Trajectories::add_endpoint(const MeshParticle& particle) {
  const auto found = sets_.find(kinds_[particle.kind].set);
  if (found == sets_.end() || is_full(found->second)) return;
  found->second.push_back({particle.id, {state_of(particle, setup_.space.part), {}}, false});
}

void Trajectories::sample(Mover& mover) {
  for (auto& [set, points] : sets_) {
    if (is_full(points)) continue;
    const auto takes = kinds_.where([wanted = set](const Kinds::Kind& kind) { return kind.set == wanted; });
    for (const ParticleSample& each : mover.sample(takes, 1)) points.push_back({each.id, each.point, true});
  }
}

void Trajectories::serialize(const checkpoint::State& state) {
  for (auto& [set, points] : sets_) (state / fmt::format("trajectories_{}", set)).anywhere("points", points);
}

io::Polylines Trajectories::lines_through(std::vector<Entry> points) {
  std::ranges::sort(points, {}, [](const Entry& entry) {
    return std::tuple(entry.id, entry.point.state.time, !entry.has_fields);
  });
  const auto is_repeat = [](const Entry& a, const Entry& b) {
    return a.id == b.id && a.point.state.time == b.point.state.time;
  };
  points.erase(std::unique(points.begin(), points.end(), is_repeat), points.end());
  io::Polylines lines = empty_trajectories();
  for (std::size_t i = 0; i < points.size(); ++i) {
    const bool is_first = i == 0 || points[i - 1].id != points[i].id;
    const std::size_t beside = is_first ? std::min(i + 1, points.size() - 1) : i - 1;
    if (!points[i].has_fields && points[beside].id == points[i].id) {
      points[i].point.fields = points[beside].point.fields;
    }
    if (is_first) {
      lines.ids.push_back(points[i].id);
      lines.sizes.push_back(0);
    }
    ++lines.sizes.back();
    append_point(points[i].point, lines);
  }
  return lines;
}

void Trajectories::write(const std::filesystem::path& folder) {
  const parallel::Communicator& ranks = setup_.space.ranks;
  for (auto& [set, points] : sets_) {
    const std::filesystem::path path = folder / (setup_.sets[set].name + ".vtp");
    if (ranks.max(is_full(points) ? 1 : 0) > 0) {
      setup_.log.warn(fmt::format(
          "{} lacks later points, since it holds at most {}. Follow fewer particles, in a set of their own.",
          path.string(), most_points));
    }
    std::vector<Entry> all = gathered_at_root(ranks, std::move(points));
    ranks.on_root([&] { write_polylines(lines_through(std::move(all)), path); });
  }
}

}  // namespace curlew::particles
