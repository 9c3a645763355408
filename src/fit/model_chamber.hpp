#pragma once

#include "fit/fit_input.hpp"
#include "particles/applied_fields.hpp"
#include "physics/swim.hpp"

namespace curlew {

/// Made-up tracks in a made-up straw chamber, for the benchmark and the tests.
struct ModelChamber {
  FitInput input;
  std::vector<Swimmer> truths;  ///< at their starts
};

/// The chamber has 28 layers from 0.11 to 0.55 m, axial and stereo in turns of four, that measure to 150 µm.
/// Tracks leave the z axis at any azimuth with transverse momenta between the two, in eV. Their guesses are
/// 0.5 mm, 10 mrad and 5% off.
ModelChamber model_chamber(int tracks, const Species& species, double least_momentum, double most_momentum,
                           const AppliedFields& fields, SwimSettings swim);

}  // namespace curlew
