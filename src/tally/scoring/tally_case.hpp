// The [[tally]] tables of a case, and their results.
#pragma once

#include "config/requirements.hpp"
#include "config/table.hpp"
#include "particles/settings.hpp"
#include "results/dataset.hpp"
#include "tally/settings.hpp"

namespace curlew::tally {

std::vector<config::Section> tally_sections();
/// `particles` are the case's sets.
TallySettings read_tally(const config::Value& value,
                         const std::vector<particles::ParticleSettings>& particles, bool has_mesh);
config::Requirements requirements_of(const TallySettings& tally, const config::RunSize& size);
/// The flux in each cell, which streams to its file.
results::Dataset dataset_of(const TallySettings& tally);

}  // namespace curlew::tally
