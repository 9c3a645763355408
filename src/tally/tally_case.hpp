// The [[tally]] tables of a case, and their results.
#pragma once

#include "config/requirements.hpp"
#include "config/table.hpp"
#include "particles/settings.hpp"
#include "results/dataset.hpp"
#include "tally/settings.hpp"

namespace curlew {

std::vector<Section> tally_sections();
/// `particles` are the case's sets.
TallySettings read_tally(const Value& value, const std::vector<ParticleSettings>& particles, bool has_mesh);
Requirements requirements_of(const TallySettings& tally, const RunSize& size);
/// The flux in each cell, which streams to its file.
Dataset dataset_of(const TallySettings& tally);

}  // namespace curlew
