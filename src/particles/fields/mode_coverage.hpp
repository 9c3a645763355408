#pragma once

#include "checkpoint/state.hpp"
#include "parallel/communicator.hpp"
#include "particles/fields/device_fields.hpp"

namespace curlew::particles {

/// Refuses a beam that misses a saved mode, wholly or in part, using the counts that its tracks made on the
/// device. The fields must outlive it. All calls are collective.
class ModeCoverage {
 public:
  ModeCoverage(const AppliedFields& fields, const DeviceFields& on_device)
      : modes_(fields.modes), on_device_(on_device) {}

  /// Call this after the last track.
  void conclude(const parallel::Communicator& ranks) const;
  void serialize(const checkpoint::State& state) const;

 private:
  const std::vector<SavedMode>& modes_;
  const DeviceFields& on_device_;
};

/// Throws an InputError for a mode that particles in a mesh with these bounds cannot reach.
void require_modes_near(const Bounds& mesh, const AppliedFields& fields);

}  // namespace curlew::particles
