// The [[port]] tables of a case, and the source that drives one.
#pragma once

#include "config/feature_type.hpp"
#include "em/ports/port_settings.hpp"
#include "em/sources/source.hpp"

namespace curlew::em {

using PortType = config::FeatureType<PortSettings>;

std::vector<config::Section> port_sections(const std::vector<PortType>& types);

/// A source that sends a wave of mean power `watts` into a port. Ports are counted from 0.
SourceSettings port_drive(int port, double watts, const signal::Waveform& waveform, const Origin& origin);

}  // namespace curlew::em
