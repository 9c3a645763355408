#pragma once

#include <optional>

namespace curlew::em {

struct Termination;

/// A resistor, an inductor and a capacitor in SI, any of which may be left out.
struct LumpedCircuit {
  std::optional<double> resistance, inductance, capacitance;
  bool is_series = false;
};

/// The circuit's reflection in a line of so many `ohms`, as a passive filter with no pole faster than
/// `fastest`, in 1/s. An L or C that is too small for that gets a resistor, which acts only near that rate.
Termination reflection_of(const LumpedCircuit& circuit, double ohms, double fastest);

}  // namespace curlew::em
