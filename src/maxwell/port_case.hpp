// The [[port]] tables of a case, and the source that drives one.
#pragma once

#include "config/feature_type.hpp"
#include "maxwell/port_settings.hpp"
#include "maxwell/source.hpp"

namespace curlew {

using PortType = FeatureType<PortSettings>;

std::vector<Section> port_sections(const std::vector<PortType>& types);

/// A source that sends a wave of mean power `watts` into a port. Ports are counted from 0.
SourceSettings port_drive(int port, double watts, const Waveform& waveform, const Origin& origin);

}  // namespace curlew
