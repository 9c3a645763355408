// The results of a `screens` monitor, and its table in a case.
#pragma once

#include <span>

#include "config/requirements.hpp"
#include "config/table.hpp"
#include "core/log.hpp"
#include "parallel/communicator.hpp"
#include "particles/beams/beam_moments.hpp"
#include "particles/settings.hpp"
#include "results/dataset.hpp"

namespace curlew::particles {

std::vector<config::Key> screens_keys();
ScreensSettings read_screens(const config::Table& table, const std::vector<ParticleSettings>& sets);
config::Requirements requirements_of(const ScreensSettings& screens);
results::Dataset dataset_of(const ScreensSettings& screens);

inline std::span<double> numbers_in(std::span<BeamMoments> moments) {
  return {reinterpret_cast<double*>(moments.data()), moments.size_bytes() / sizeof(double)};
}

/// The screen that a particle at z is on, if any.
std::optional<std::size_t> screen_at(double z, const ScreensSettings& screens, double tolerance);

/// Adds up each rank's sums, and writes the table. It is collective.
void write_screens(const ScreensSettings& screens, std::vector<BeamMoments> own,
                   const std::filesystem::path& folder, const parallel::Communicator& ranks, Log& log);

}  // namespace curlew::particles
