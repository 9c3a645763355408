#pragma once

#include "particles/particle_source.hpp"
#include "particles/swimmer.hpp"
#include "physics/chords.hpp"
#include "tally/tally.hpp"

namespace curlew {

/// Scores tracked particles, each as one history. Their tracks never leave the device.
class FlightScorer {
 public:
  explicit FlightScorer(Device& device) : device_(&device) {}

  void score(const RecordedTracks& tracks, const ParticleBatch& batch, Tally& tally);

 private:
  /// Cuts the tracks from particle `first` on into chords. Returns their address on the device.
  const Segment* cut(CutIntoChords job, std::size_t first, const std::vector<std::int64_t>& starts);

  Device* device_;
  Buffer<Segment> chords_;
};

}  // namespace curlew
