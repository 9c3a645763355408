#pragma once

#include "dg/access/moving_window.hpp"
#include "em/beam/beam_tube.hpp"
#include "em/beam/pipe_section.hpp"

namespace curlew::em {

/// A rigid bunch that crosses the mesh from one beam pipe to the other, as a source in scattered-field form.
/// Its own field is known, and never lies on the mesh near its path. The pipes hold
/// only what is radiated, so the bunch enters and leaves without a transient.
class Bunch : Immovable {
 public:
  /// Adds its terms to the solver, which must outlive it. All ranks must call it.
  Bunch(BunchSettings settings, dg::Solver& solver, Log& log);

  const BunchSettings& settings() const { return settings_; }
  const std::vector<MirrorPlane>& mirrors() const { return mirrors_; }
  const PipeSection& entrance() const { return entrance_; }
  const PipeSection& exit() const { return exit_; }
  const BeamTube& tube() const { return tube_; }
  const BunchField& field() const { return field_; }

  /// Whether it is so for the waves in the pipes, which then allow indirect integration.
  bool is_as_fast_as_light() const;
  /// The s that is at this z at that time.
  double place_at(double z, double seconds) const {
    return field_.waveforms().first + settings_.speed() * seconds - (z - entrance_.z());
  }
  /// When s = `settings().reach` has left, with room for an interpolation between steps of this length.
  double duration(double step) const;
  /// The potentials of what an element's fields lack, at a point of it.
  std::vector<Potential> potentials_of(Known known, const Point& point) const;
  /// The same as fields, in SI.
  EH<double> field_of(Known known, const Point& point, double seconds) const;

  /// Moves the window, if there is one, for the step from this instant.
  void follow(std::int64_t instant, double step);

  /// Half the distance from a line along z to the nearest thing that is not vacuum. Throws an InputError if
  /// they touch. All ranks must call it.
  double room_around(const Point& offset, const Origin& origin) const;

 private:
  double margin(double step) const;

  BunchSettings settings_;
  const dg::Discretisation& space_;
  std::vector<MirrorPlane> mirrors_;
  PipeSection entrance_, exit_;
  std::vector<BunchField::Image> images_;
  BeamTube tube_;
  BunchField field_;
  std::optional<dg::MovingWindow> window_;
  std::int64_t hop_ = -1;
};

}  // namespace curlew::em
