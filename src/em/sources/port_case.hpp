// The [[port]] tables of a case, and the source that drives one.
#pragma once

#include "config/feature_type.hpp"
#include "em/ports/port_settings.hpp"
#include "em/sources/source.hpp"

namespace curlew::em {

struct EmSettings;

using PortType = config::FeatureType<PortSettings>;

std::vector<config::Section> port_sections(const std::vector<PortType>& types);

/// A source that sends a wave of mean power `watts` into a port. Ports are counted from 0.
SourceSettings port_drive(const PortMode& port, double watts, const signal::Waveform& waveform,
                          const Origin& origin);

/// The keys `port` and `mode` of a source or a monitor.
PortMode read_port_mode(const config::Table& table, const EmSettings& em);
config::Key mode_key();

}  // namespace curlew::em
