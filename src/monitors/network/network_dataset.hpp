#pragma once

#include "results/dataset.hpp"

namespace curlew::monitors {

/// A row for each frequency: each port's input and line impedance, and then S, row after row. Each complex
/// number is two columns. S is left out of the CSV file, since the Touchstone file has it.
results::Dataset network_dataset(const std::string& name, int ports);

}  // namespace curlew::monitors
