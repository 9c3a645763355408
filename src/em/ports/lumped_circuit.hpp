#pragma once

#include "em/ports/port_model.hpp"
#include "em/ports/port_settings.hpp"

namespace curlew::em {

/// The circuit's reflection in a line of so many `ohms`, as a passive filter with no pole faster than
/// `fastest`, in 1/s. An L or C that is too small for that gets a resistor, which acts only near that rate.
Termination reflection_of(const LumpedCircuit& circuit, double ohms, double fastest);

}  // namespace curlew::em
