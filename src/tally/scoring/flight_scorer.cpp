#include "tally/scoring/flight_scorer.hpp"

#include <utility>

#include "device/launch.hpp"
#include "tally/particle_types.hpp"

namespace curlew::tally {

const Segment* FlightScorer::cut(CutIntoChords job, std::size_t first,
                                 const std::vector<std::int64_t>& starts) {
  const device::Buffer<std::int64_t> first_chords(*device_, starts);
  chords_.make_room(*device_, starts.back());
  job.particles += first;
  job.first_chords = first_chords.data();
  job.chords = chords_.data();
  for_each(*device_, std::ssize(starts) - 1, job);
  device_->stream().synchronize();
  return chords_.data();
}

void FlightScorer::score(const particles::RecordedTracks& tracks, const particles::ParticleBatch& batch,
                         Tally& tally) {
  std::vector<ChordedParticle> on_host;
  const particles::Species* species = batch.labels[tracks.first_particle].species;
  int type = particle_type_of(species->name).value_or(0);
  for (std::size_t index = tracks.first_particle; const std::int64_t first_point : tracks.first_points) {
    const particles::ParticleLabel& label = batch.labels[index];
    if (std::exchange(species, label.species) != label.species) {
      type = particle_type_of(label.species->name).value_or(0);
    }
    on_host.push_back({first_point, batch.swimmers[index++].points, type, label.weight, label.species->mass});
  }
  const device::Buffer<ChordedParticle> particles(*device_, on_host);
  const device::Buffer<std::int64_t> device_counts(*device_, on_host.size());

  CutIntoChords job{particles.data(), tracks.points.data(), tally.cells().sagitta(),
                    tally.settings().needs_energy(), device_counts.data()};
  for_each(*device_, std::ssize(on_host), job);
  const std::vector<std::int64_t> counts = device_counts.to_host();

  const std::int64_t most = device_->backend() == device::Backend::cuda ? fixed_point::most_terms : 1 << 18;
  for (std::size_t first = 0, end = 0; first < counts.size(); first = end) {
    std::vector<std::int64_t> starts{0};
    for (; end < counts.size() && counts[end] <= most_segments_of_a_short_history &&
           std::max(starts.back() + counts[end], std::ssize(starts)) <= most;
         ++end) {
      starts.push_back(starts.back() + counts[end]);
    }
    if (end > first) {
      tally.add({cut(job, first, starts), starts});
      continue;
    }
    for (; job.skipped < counts[first]; job.skipped += most) {
      starts = {0, std::min(most, counts[first] - job.skipped)};
      tally.add_to_long_history({cut(job, first, starts), starts});
    }
    tally.end_long_history(true);
    job.skipped = 0;
    ++end;
  }
}

}  // namespace curlew::tally
