#pragma once

#include <string>
#include <vector>

#include "em/ports/port.hpp"
#include "io/tables/touchstone.hpp"
#include "results/dataset.hpp"

namespace curlew::monitors {

/// The ports' modes in the order of S, and those that take turns.
struct NetworkLayout {
  NetworkLayout(const std::vector<em::Port>& ports, std::vector<int> own_driven);

  std::vector<em::NumberedLine> listed, unlisted;  ///< the lumped parts are neither
  std::vector<int> driven;                         ///< from 0, in any order

  int size() const { return static_cast<int>(listed.size()); }
  bool is_whole() const { return driven.size() == listed.size(); }
};

/// A row for each frequency: each driven mode's input impedance, each mode's line impedance, and then the
/// driven modes' columns of S, row after row. If that is all of S, the Touchstone file has it and the CSV
/// file does not. Last come how each line propagates, and what each turn sends into unlisted modes.
results::Dataset network_dataset(const std::string& name, const NetworkLayout& layout,
                                 std::vector<results::Figure> pictures);
/// `unlisted_powers` has a share for each turn.
std::vector<double> network_row(const io::NetworkPoint& point, const NetworkLayout& layout,
                                const std::vector<double>& unlisted_powers);

}  // namespace curlew::monitors
