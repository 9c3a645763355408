#pragma once

#include "config/requirements.hpp"
#include "monitors/network/network_dataset.hpp"

namespace curlew::monitors {

/// The files of an `s_parameters` monitor beside its table.
struct NetworkFiles {
  std::string name;
  /// What S is renormalised to: nothing, one impedance for all modes, or one for each.
  std::vector<double> reference_ohms;

  /// All that it may write. `is_whole` tells whether every port takes its turns.
  std::vector<config::ResultFile> list(const std::vector<em::PortSettings>& ports, bool is_whole) const;
  /// Removes the Touchstone files of an earlier end.
  void clear(const std::filesystem::path& folder, int modes) const;

  /// S as the main file has it.
  io::NetworkPoint as_asked(const io::NetworkPoint& modal) const;
  void write(const std::vector<io::NetworkPoint>& modal, const NetworkLayout& layout,
             const std::filesystem::path& folder) const;
  std::string of_modes() const { return name + "_modes.vtp"; }
};

}  // namespace curlew::monitors
