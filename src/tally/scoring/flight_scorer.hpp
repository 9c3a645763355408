#pragma once

#include "particles/tracking/particle_source.hpp"
#include "particles/tracking/swimmer.hpp"
#include "tally/scoring/chords.hpp"
#include "tally/scoring/tally.hpp"

namespace curlew::tally {

/// Scores tracked particles, each as one history. Their tracks never leave the device.
class FlightScorer {
 public:
  explicit FlightScorer(device::Device& device) : device_(&device) {}

  void score(const particles::RecordedTracks& tracks, const particles::ParticleBatch& batch, Tally& tally);

 private:
  /// Cuts the tracks from particle `first` on into chords. Returns their address on the device.
  const Segment* cut(CutIntoChords job, std::size_t first, const std::vector<std::int64_t>& starts);

  device::Device* device_;
  device::Buffer<Segment> chords_;
};

}  // namespace curlew::tally
