#pragma once

#include <functional>
#include <span>

#include "particles/fields/device_fields.hpp"
#include "particles/matter/matter.hpp"
#include "particles/tracking/swim.hpp"

namespace curlew::particles {

inline const std::vector<std::string> swim_status_names{"left_volume", "met_plane", "path_limit",
                                                        "time_limit",  "stopped",   "started_outside",
                                                        "step_limit",  "bad_field", "absorbed"};

/// The warning that follows a count of particles with this status. It is empty if none is due.
std::string_view trouble_with(SwimStatus status);

/// The trajectories of consecutive particles, on the device.
struct RecordedTracks {
  std::size_t first_particle;
  std::span<const std::int64_t> first_points;  ///< each particle's offset in `points`; on the host
  std::span<const TrackPoint> points;
};

/// Tracks particles on one device, in batches that fit its memory. The arguments must outlive it.
class SwimEngine {
 public:
  /// Without a `key`, materials only slow the particles by their mean loss.
  SwimEngine(const SwimSettings& settings, const AppliedFields& fields, const DeviceFields& on_device,
             const Matter& matter, std::optional<RandomKey> key)
      : settings_(&settings), fields_(&fields), on_device_(&on_device), matter_(&matter), key_(key) {}

  /// Tracks each particle to its end. Throws an InputError if one meets a gap in the fields, or if an
  /// electron radiates too much for a material with no radiation length.
  void swim(std::span<Swimmer> swimmers);
  /// Tracks the particles from `starts` to `ends` again, and passes their trajectories to `visit` in batches.
  void record(std::span<const Swimmer> starts, std::span<const Swimmer> ends,
              const std::function<void(const RecordedTracks&)>& visit);
  /// The same trajectories, concatenated on the host.
  std::vector<TrackPoint> trajectories(std::span<const Swimmer> starts, std::span<const Swimmer> ends);

  /// The time that all calls of `swim` have spent in the kernel.
  double kernel_seconds() const { return kernel_seconds_; }

 private:
  /// Both return the kernel's time, in seconds. `run` takes swimmers that are on the device.
  double run(std::span<Swimmer> swimmers, const std::int64_t* first_points, TrackPoint* points) const;
  double launch(std::span<Swimmer> swimmers, const std::int64_t* first_points, TrackPoint* points);

  const SwimSettings* settings_;
  const AppliedFields* fields_;
  const DeviceFields* on_device_;
  const Matter* matter_;
  std::optional<RandomKey> key_;
  device::Buffer<Swimmer> room_, pinned_;  // for a GPU
  std::array<std::unique_ptr<device::Event>, 2> moved_;
  device::Buffer<TrackPoint> points_;
  double kernel_seconds_ = 0;
};

}  // namespace curlew::particles
