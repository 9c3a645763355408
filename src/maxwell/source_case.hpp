// What all [[source]] tables of a case share.
#pragma once

#include "config/feature_type.hpp"
#include "maxwell/em_settings.hpp"
#include "maxwell/waveform.hpp"

namespace curlew {

/// A source is read once the case's ports are.
using SourceType = FeatureType<SourceSettings, EmSettings>;

std::vector<Section> source_sections(const std::vector<SourceType>& types);
Waveform read_waveform(const Table& table);

}  // namespace curlew
