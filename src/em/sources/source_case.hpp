// What all [[source]] tables of a case share.
#pragma once

#include "config/feature_type.hpp"
#include "em/sources/em_settings.hpp"
#include "signal/waveform.hpp"

namespace curlew::em {

/// Sources are read after the case's ports, which they may refer to.
using SourceType = config::FeatureType<SourceSettings, EmSettings>;

std::vector<config::Section> source_sections(const std::vector<SourceType>& types);
signal::Waveform read_waveform(const config::Table& table);

}  // namespace curlew::em
