#include "simulation/cluster_run.hpp"

#include <fmt/format.h>

#include "simulation/checkpoint_schedule.hpp"

namespace curlew {

void ClusterRun::start_sets() {
  const std::optional<State>& resumed = checkpoints_.resumed();
  if (resumed) resumed->common("places", places_);
  places_.resize(settings_.clusters.size());
  for (int number = 0; Place & place : places_) {
    const ClusterSettings& own = settings_.clusters[number];
    if (!resumed) place.grid = cluster_grid(own, settings_.swim);
    if (resumed && place.grid.end_time != settings_.swim.end_time) {
      const bool has_ended = place.next_instant > place.grid.steps;
      const double reached = place.grid.time(has_ended ? place.grid.steps : place.next_instant - 1);
      place.grid = TimeGrid::in_steps_of(place.grid.step, settings_.swim.end_time);
      context_.ranks.together([&] {
        if (place.grid.end_time <= reached || place.grid.steps < place.next_instant) {
          checkpoints_.refuse("the run now ends before it");
        }
      });
    }
    Clusters& set = sets_.emplace_back(own, number, context_);
    set.start(place.grid);
    if (resumed) {
      set.keep(resumed->on(context_.device, nullptr) / fmt::format("clusters/{}", number),
               {place.next_instant});
    }
    ++number;
  }
}

std::int64_t ClusterRun::steps() const {
  std::int64_t all = 0;
  for (const Place& place : places_) all += place.next_instant;
  return all;
}

void ClusterRun::save(CheckpointSchedule& schedule) {
  checkpoints_.claim_folder();
  schedule.note_checkpoint(checkpoints_.save(steps(), [&](const State& state) {
    state.common("places", places_);
    for (int number = 0; Clusters & set : sets_) {
      set.keep(state.on(context_.device, nullptr) / fmt::format("clusters/{}", number),
               {places_[number].next_instant});
      ++number;
    }
  }));
}

bool ClusterRun::move(std::vector<ParticleJob>& jobs) {
  if (settings_.clusters.empty()) return true;
  CheckpointSchedule schedule(settings_.checkpoint, clock_);
  start_sets();
  for (int number = 0; Clusters & set : sets_) {
    const Stopwatch clock;
    Place& place = places_[number];
    bool was_stopped = false;
    const auto pause = [&](std::int64_t instant) {
      const bool is_planned =
          schedule.next_after(std::exchange(place.next_instant, instant)) <= instant ||
          (schedule.settings().is_given && instant == place.grid.steps && &set == &sets_.back());
      schedule.poll(context_.ranks);
      if (is_planned || schedule.is_due()) save(schedule);
      was_stopped = schedule.must_stop();
      return !was_stopped;
    };
    set.run(place.next_instant, pause, log_);
    if (was_stopped) {
      log_.info(describe_stop(schedule, steps(), checkpoints_.folder()));
      return false;
    }
    place.next_instant = place.grid.steps + 1;
    const ClusterSettings& own = settings_.clusters[number++];
    jobs.push_back(
        {own.name, "clusters", {{"time_limit", own.count}}, std::nullopt, clock.seconds(), clock.seconds()});
  }
  return true;
}

void ClusterRun::write() {
  for (Clusters& set : sets_) {
    set.open(checkpoints_.folder());
    set.close(std::numeric_limits<std::int64_t>::max(), log_);
  }
}

}  // namespace curlew
