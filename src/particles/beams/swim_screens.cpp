#include "particles/beams/swim_screens.hpp"

#include <map>

#include "particles/tracking/swim_rules.hpp"

namespace curlew::particles {

void SwimScreens::score(const ParticleBatch& starts, const RandomKey& key) {
  struct Group {
    std::vector<Swimmer> swimmers;
    std::vector<double> weights;
    std::vector<std::int64_t> steps;
  };
  const std::vector<double>& z = screens_.z;
  // An end in single precision lies this close to a screen that coincides with it.
  const double tolerance = 1e-12 + 4e-7 * std::max(std::abs(z.front()), std::abs(z.back()));
  std::map<std::ptrdiff_t, Group> waiting;  // by the first screen that lies ahead along z
  const auto note = [&](const Swimmer& own, double weight) {
    if (const auto screen = screen_at(own.state.position.z, screens_, tolerance)) {
      sums_[*screen].add(own.state, weight, own.charge, own.mass);
    }
  };
  const auto queue = [&](const Swimmer& own, double weight, std::int64_t steps) {
    Group& group = waiting[std::ranges::upper_bound(z, own.state.position.z + tolerance) - z.begin()];
    group.swimmers.push_back(own);
    group.weights.push_back(weight);
    group.steps.push_back(steps);
  };
  const auto has_ended = [&](const Swimmer& own) {
    return own.status != SwimStatus::met_plane ||
           std::ranges::any_of(swim_.planes, [&](const PlaneSettings& plane) {
             return std::abs(dot(own.state.position - plane.point, plane.normal)) <= tolerance;
           });
  };
  for (std::size_t i = 0; i < starts.swimmers.size(); ++i) {
    note(starts.swimmers[i], starts.labels[i].weight);
    queue(starts.swimmers[i], starts.labels[i].weight, 0);
  }

  SwimSettings rules = swim_;
  // A track that only material would end may fly past the screens, and is followed far beyond them.
  if (!swim_.has_an_end()) rules.max_path = 1e3 * std::max({1.0, std::abs(z.front()), std::abs(z.back())});
  SwimEngine engine(rules, fields_, on_device_, matter_, key);
  while (!waiting.empty()) {
    const std::ptrdiff_t ahead = waiting.begin()->first;
    Group group = std::move(waiting.extract(waiting.begin()).mapped());
    rules.planes = swim_.planes;
    for (std::ptrdiff_t i = std::max<std::ptrdiff_t>(ahead - 2, 0); i <= std::min(ahead, std::ssize(z) - 1);
         ++i) {
      rules.planes.push_back({{0, 0, z[i]}, {0, 0, 1}});
    }
    const std::vector<Swimmer> before = group.swimmers;
    engine.swim(group.swimmers);
    for (std::size_t i = 0; i < before.size(); ++i) {
      const Swimmer& own = group.swimmers[i];
      if (own.state.path - before[i].state.path > tolerance) note(own, group.weights[i]);
      const std::int64_t steps = group.steps[i] + std::max(own.tries, 1);
      if (!has_ended(own) && steps < swim_.max_steps) queue(own, group.weights[i], steps);
    }
  }
}

}  // namespace curlew::particles
