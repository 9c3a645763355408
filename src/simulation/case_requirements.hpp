// Adds up what a case's features require.
#pragma once

#include "simulation/case.hpp"

namespace curlew::simulation {

/// All that is known of a run's size without the mesh.
config::RunSize known_size(const CaseSettings& settings);

/// The requirements of each feature. It reads no file.
std::vector<config::Requirements> requirements_of(const CaseSettings& settings, config::RunSize size = {});
bool any_requires(const CaseSettings& settings, const std::function<bool(const config::Requirements&)>& test);

/// The band that covers all frequencies named by the sources and monitors, if they name any.
std::optional<Band> band_of(const CaseSettings& settings);

/// Like `band_of`, but a band that starts at 0 Hz starts at the lowest frequency of any result instead.
std::optional<Band> band_above_zero(const CaseSettings& settings);

/// Whether any result is a spectrum or a mode, whose error is estimated.
bool has_estimates(const CaseSettings& settings);
/// The few frequencies at which the errors of the fields are measured for those results.
std::vector<double> frequencies_for_errors(const CaseSettings& settings);
/// Whether the run goes on to finer passes until it meets an accuracy.
bool refines(const CaseSettings& settings);
/// Whether it does so for spectra or modes, and not for the field of electrodes.
bool refines_waves(const CaseSettings& settings);
/// Whether curlew chooses the mesh's sizes, and keeps the mesh with the results.
bool has_own_mesh(const CaseSettings& settings);

/// If no result depends on the pulse's shape, the frequencies that a shorter one may cover.
std::optional<Band> reach_of_a_short_pulse(const CaseSettings& settings);

/// The results of the particles, the clusters, the fit and the tallies, which stream to their files.
std::vector<results::Dataset> particle_datasets(const CaseSettings& settings);

/// Whether the columns start from noise, round after round, in which the monitors look for modes.
bool has_trial_fields(const CaseSettings& settings);

}  // namespace curlew::simulation
