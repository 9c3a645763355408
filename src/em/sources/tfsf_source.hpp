#pragma once

#include <memory>
#include <vector>

#include "dg/space/layer_stack.hpp"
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

  /// E at the origin.
  Vec3<Complex> phasor() const {
    const Point major = amplitude / std::hypot(1.0, ellipticity) * polarization,
                minor = -ellipticity * cross(direction, major);
    return {{major.x, minor.x}, {major.y, minor.y}, {major.z, minor.z}};
  }
};

struct PlaneWaveDrive {
  PlaneWave wave;
  signal::Waveform waveform;
};

/// The total-field/scattered-field (TF/SF) source. All plane waves of a case enter through one surface, with
/// the total field inside it and the scattered field outside.
class TfsfSource {
 public:
  /// Adds the TF/SF term to the solver, and lights that solver's column. All ranks must call it.
  TfsfSource(dg::Solver& solver, const std::vector<PlaneWaveDrive>& sources);

  /// Lights a column with other waves, and stands for those from now on. They may differ from the first waves
  /// only in direction and polarization, and the background must be uniform. All ranks must call it.
  void aim(const dg::Solver& column, const std::vector<PlaneWaveDrive>& sources);

  const dg::Surface& surface() const { return *surface_; }
  /// Null unless the surface crosses layers.
  const dg::LayerStack* layers() const { return layers_.get(); }
  /// The medium from which the first wave comes.
  const dg::Material& background() const {
    return layers_ ? *layers_->medium_before(first_.direction) : *surface_->medium();
  }
  const PlaneWave& first_wave() const { return first_; }

  /// The intensity of the first wave, in W/m².
  double intensity() const {
    return first_.amplitude * first_.amplitude / (2 * si::z0 * background().impedance());
  }

  /// The delay of the first wave at the mesh's origin, relative to its waveform, in seconds.
  double delay_at_origin() const { return delay_at_origin_; }

  struct Ray;
  class AimedTerm;

 private:
  /// Takes the waves as its own, and splits them into linearly polarised ones. All ranks must call it.
  std::vector<Ray> adopt(const std::vector<PlaneWaveDrive>& sources, const dg::Discretisation& space);

  PlaneWave first_;
  std::shared_ptr<const dg::Surface> surface_;
  std::shared_ptr<const dg::LayerStack> layers_;
  std::vector<AimedTerm*> terms_;  // which the solver owns
  double delay_at_origin_ = 0;
};

}  // namespace curlew::em
