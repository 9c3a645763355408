#pragma once

#include "em/beam/bunch.hpp"

namespace curlew::em {

/// Adds the flux of the known fields: at the walls in the bunch's tube, and between elements that lack
/// different fields. `field` gains the waveforms with which lossy walls answer. It does not communicate.
void add_bunch_terms(const Bunch& bunch, BunchField& field, dg::Solver& solver);

}  // namespace curlew::em
