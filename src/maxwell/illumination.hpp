#pragma once

#include <vector>

#include "maxwell/solver.hpp"
#include "maxwell/surface.hpp"

#include "maxwell/material.hpp"
#include "maxwell/waveform.hpp"

namespace curlew {

struct PlaneWave {
  GroupName surface;                     ///< the total field is inside it, and the scattered field outside
  Vec3<double> direction, polarization;  ///< unit vectors, at right angles
  double amplitude;                      ///< in V/m
  double ellipticity;                    ///< the minor axis over the major; above 0 for a right-handed wave
  Origin origin;                         ///< of the polarization
};

struct PlaneWaveDrive {
  PlaneWave wave;
  Waveform waveform;
};

/// The plane waves of a case. They all enter through one surface, with the total field inside it and the
/// scattered field outside.
class Illumination {
 public:
  /// Adds their term. All ranks must call it.
  Illumination(Solver& solver, const std::vector<PlaneWaveDrive>& sources);

  const Surface& surface() const { return surface_; }
  const Material& background() const { return *surface_.medium(); }
  const PlaneWave& first_wave() const { return first_; }

  /// Of the first wave, in W/m².
  double intensity() const {
    return first_.amplitude * first_.amplitude / (2 * si::z0 * background().impedance());
  }

  /// How long after its waveform the first wave passes the mesh's origin, in seconds.
  double delay_at_origin() const { return delay_at_origin_; }

 private:
  PlaneWave first_;
  Surface surface_;
  double delay_at_origin_ = 0;
};

}  // namespace curlew
