#include "studies/cluster_run.hpp"

#include <fmt/format.h>

#include "core/stopwatch.hpp"

namespace curlew::studies {

ClusterRun::ClusterRun(const simulation::CaseSettings& settings, const particles::ClusterContext& context,
                       const simulation::Checkpoints& checkpoints, Log& log)
    : settings_(settings), context_(context), checkpoints_(checkpoints), log_(log) {
  const std::optional<checkpoint::State>& resumed = checkpoints_.resumed();
  if (resumed) resumed->common("places", places_);
  places_.resize(settings_.clusters.size());
  for (int number = 0; Place & place : places_) {
    const particles::ClusterSettings& own = settings_.clusters[number];
    if (!resumed) place.grid = cluster_grid(own, settings_.swim);
    if (resumed && place.grid.end_time != settings_.swim.end_time) {
      const bool has_ended = place.next_instant > place.grid.steps;
      const double reached = place.grid.time(has_ended ? place.grid.steps : place.next_instant - 1);
      place.grid = monitors::TimeGrid::in_steps_of(place.grid.step, settings_.swim.end_time);
      context_.ranks.together([&] {
        if (place.grid.end_time <= reached || place.grid.steps < place.next_instant) {
          checkpoints_.refuse("the run now ends before it");
        }
      });
    }
    sets_.emplace_back(own, number++, context_).start(place.grid);
  }
  if (resumed) serialize_sets(*resumed);
}

void ClusterRun::serialize_sets(const checkpoint::State& state) {
  for (int number = 0; particles::Clusters & set : sets_) {
    set.serialize(state.on(context_.device, nullptr) / fmt::format("clusters/{}", number),
                  {places_[number].next_instant});
    ++number;
  }
}

std::int64_t ClusterRun::steps() const {
  std::int64_t all = 0;
  for (const Place& place : places_) all += place.next_instant;
  return all;
}

void ClusterRun::save(const checkpoint::State& state) {
  state.common("places", places_);
  serialize_sets(state);
}

bool ClusterRun::move(std::vector<ParticleJob>& jobs, const std::function<bool(bool is_the_end)>& goes_on) {
  for (int number = 0; particles::Clusters & set : sets_) {
    const Stopwatch clock;
    Place& place = places_[number];
    bool is_whole = true;
    const auto pause = [&](std::int64_t instant) {
      place.next_instant = instant;
      return is_whole = goes_on(instant == place.grid.steps && &set == &sets_.back());
    };
    set.run(place.next_instant, pause, log_);
    if (!is_whole) return false;
    place.next_instant = place.grid.steps + 1;
    const particles::ClusterSettings& own = settings_.clusters[number++];
    jobs.push_back(
        {own.name, "clusters", {{"time_limit", own.count}}, std::nullopt, clock.seconds(), clock.seconds()});
  }
  return true;
}

}  // namespace curlew::studies
