#pragma once

#include "device/buffer.hpp"
#include "particles/fields/applied_fields.hpp"

namespace curlew::particles {

/// Applied fields on a device, as the fastest kind that can hold them.
class DeviceFields {
 public:
  using View = std::variant<UniformField<float>, SolenoidField<float>, CubicSolenoidField<float>,
                            GeneralField<float>, UniformField<double>, SolenoidField<double>,
                            CubicSolenoidField<double>, GeneralField<double>>;

  /// If `may_be_a_solenoid` is false, the view is a UniformField or a GeneralField.
  DeviceFields(const AppliedFields& fields, bool in_double, device::Device& device,
               bool may_be_a_solenoid = true);

  const View& view() const { return view_; }
  device::Device& device() const { return *device_; }
  /// A row of ModeCount for each mode, to which the tracks through these fields add.
  const device::Buffer<double>& mode_counts() const { return mode_counts_; }

 private:
  device::Device* device_;
  device::DeviceTables tables_{*device_};
  device::Buffer<double> mode_counts_;
  View view_;
};

/// Evaluates E and B on the host, in double precision, at time 0 and at points in metres. Throws an
/// InputError for a point in a gap of a map or a mode.
std::vector<EB<double>> sample(const AppliedFields& fields, const std::vector<Point>& points);

}  // namespace curlew::particles
