#pragma once

#include <string>
#include <vector>

#include "io/tables/touchstone.hpp"
#include "results/dataset.hpp"

namespace curlew::monitors {

// `driven` lists ports from 0, in any order.

/// A row for each frequency: each driven port's input impedance, each port's line impedance, and then the
/// driven ports' columns of S, row after row. If that is all of S, the Touchstone file has it and the CSV
/// file does not.
results::Dataset network_dataset(const std::string& name, int ports, const std::vector<int>& driven);
std::vector<double> network_row(const io::NetworkPoint& point, const std::vector<int>& driven);

}  // namespace curlew::monitors
