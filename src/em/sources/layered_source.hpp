#pragma once

#include "dg/space/layer_stack.hpp"
#include "em/sources/tfsf_source.hpp"

namespace curlew::em {

/// Adds the TF/SF terms of waves onto a layered background, for all columns alike. Returns the delay of their
/// waveforms at the origin, in seconds. All ranks must call it.
double add_layered_waves(dg::Solver& solver, const dg::Surface& surface, const dg::LayerStack& stack,
                         const std::vector<PlaneWaveDrive>& sources);

}  // namespace curlew::em
