#pragma once

#include "fit/fitter.hpp"
#include "fit/model_chamber.hpp"
#include "support/particles.hpp"

namespace curlew::test {

inline std::vector<Species> hypotheses() {
  return {*find_species("pi"), *find_species("K"), *find_species("p")};
}

inline Fits fits_of(const ParticleRig& rig, const FitInput& input,
                    const std::vector<Species>& species = hypotheses(),
                    std::optional<bool> drops_outliers = {}) {
  return Fitter(input, species, drops_outliers, {rig.settings.swim, rig.fields, rig.on_device, rig.matter})
      .fit_all();
}

/// Where the truth crosses the guess's plane. It is so near that one turn by the field at its start will do.
inline FitVector parameters_of(const Swimmer& truth, const FitFrame& frame, const Point& tesla) {
  const Point heading = 1 / norm(truth.state.momentum) * truth.state.momentum;
  const double ahead = dot(frame.origin - truth.state.position, frame.normal) / dot(heading, frame.normal);
  const Point offset = truth.state.position + ahead * heading - frame.origin;
  const Point p = truth.state.momentum + ahead * truth.charge * si::c0 * cross(heading, tesla);
  return {{dot(offset, frame.u), dot(offset, frame.v), dot(p, frame.u) / dot(p, frame.normal),
           dot(p, frame.v) / dot(p, frame.normal),
           truth.charge * frame.momentum / norm(truth.state.momentum)}};
}

}  // namespace curlew::test
