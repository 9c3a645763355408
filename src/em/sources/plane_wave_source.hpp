#pragma once

#include "em/sources/source.hpp"
#include "em/sources/tfsf_source.hpp"

namespace curlew::em {

/// A source that sends this wave in through its TF/SF surface.
SourceSettings plane_wave_drive(const PlaneWave& wave, const signal::Waveform& waveform,
                                const Origin& origin);

}  // namespace curlew::em
