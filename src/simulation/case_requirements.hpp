// Adds up what a case's features require.
#pragma once

#include "simulation/case.hpp"

namespace curlew {

/// All that is known of a run's size without the mesh.
RunSize known_size(const CaseSettings& settings);

/// One for each feature. It reads no file.
std::vector<Requirements> requirements_of(const CaseSettings& settings, RunSize size = {});
bool any_requires(const CaseSettings& settings, const std::function<bool(const Requirements&)>& test);
/// The most passes of the time loop that any result takes.
int pass_count(const CaseSettings& settings);

/// What holds all the frequencies that the sources and monitors name, if any do.
std::optional<Band> band_of(const CaseSettings& settings);

/// The same, but where that starts at 0 Hz, it starts at the lowest frequency of any result.
std::optional<Band> band_above_zero(const CaseSettings& settings);

/// The results of the particles, the clusters, the fit and the tallies, which stream to their files.
std::vector<Dataset> particle_datasets(const CaseSettings& settings);

}  // namespace curlew
