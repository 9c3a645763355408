// What all [[source]] tables of a case share.
#pragma once

#include "config/feature_type.hpp"
#include "maxwell/em_settings.hpp"
#include "maxwell/waveform.hpp"

namespace curlew {

/// Sources are read after the case's ports, which they may refer to.
using SourceType = FeatureType<SourceSettings, EmSettings>;

std::vector<Section> source_sections(const std::vector<SourceType>& types);
Waveform read_waveform(const Table& table);

}  // namespace curlew
