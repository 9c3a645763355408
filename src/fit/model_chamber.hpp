#pragma once

#include "fit/fit_input.hpp"
#include "particles/fields/applied_fields.hpp"
#include "particles/tracking/swimmer_state.hpp"

namespace curlew::fit {

/// Synthetic tracks in a synthetic straw chamber, for the benchmark and the tests.
struct ModelChamber {
  FitInput input;
  std::vector<particles::Swimmer> truths;  ///< the true initial states
};

/// The chamber has 28 layers from 0.11 to 0.55 m, in axial and stereo groups of four, with 150 µm resolution.
/// Tracks leave the z axis at any azimuth, with transverse momenta between the two limits, in eV/c. Their
/// guesses are off by 0.5 mm, 10 mrad and 5%. They scatter in the materials of `swim`, which may have no
/// mesh.
ModelChamber model_chamber(int tracks, const particles::Species& species, double least_momentum,
                           double most_momentum, const particles::AppliedFields& fields,
                           particles::SwimSettings swim);

}  // namespace curlew::fit
