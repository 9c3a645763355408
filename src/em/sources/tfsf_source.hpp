#pragma once

#include <vector>

#include "dg/space/material.hpp"
#include "dg/space/surface.hpp"
#include "dg/time/solver.hpp"
#include "signal/waveform.hpp"

namespace curlew::em {

struct PlaneWave {
  GroupName surface;                     ///< the TF/SF surface, with the total field inside
  Vec3<double> direction, polarization;  ///< unit vectors, at right angles
  double amplitude;                      ///< in V/m
  double ellipticity;                    ///< minor axis / major axis; positive for a right-handed wave
  Origin origin;                         ///< where the case gives the polarization
};

struct PlaneWaveDrive {
  PlaneWave wave;
  signal::Waveform waveform;
};

/// The total-field/scattered-field (TF/SF) source. All plane waves of a case enter through one surface, with
/// the total field inside it and the scattered field outside.
class TfsfSource {
 public:
  /// Adds the TF/SF term to the solver. All ranks must call it.
  TfsfSource(dg::Solver& solver, const std::vector<PlaneWaveDrive>& sources);

  const dg::Surface& surface() const { return surface_; }
  const dg::Material& background() const { return *surface_.medium(); }
  const PlaneWave& first_wave() const { return first_; }

  /// The intensity of the first wave, in W/m².
  double intensity() const {
    return first_.amplitude * first_.amplitude / (2 * si::z0 * background().impedance());
  }

  /// The delay of the first wave at the mesh's origin, relative to its waveform, in seconds.
  double delay_at_origin() const { return delay_at_origin_; }

 private:
  PlaneWave first_;
  dg::Surface surface_;
  double delay_at_origin_ = 0;
};

}  // namespace curlew::em
