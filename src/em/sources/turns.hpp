// Excitations that take turns, such as the ports of a network. Each turn has a column of the solver to
// itself.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "em/sources/source.hpp"

namespace curlew::dg {
struct Discretisation;
}

namespace curlew::em {

struct Turn {
  SourceSettings source;    ///< whose waveform gives way to that of the case's source
  std::string description;  ///< for the log, such as "port 2"
  int number;               ///< of the port or the wave, counted from 0
};

/// The case's one source stands for all turns, which differ from it only in their port or direction.
struct TurnSettings {
  /// Lists the turns, which may depend on the mesh. All ranks must call it. It is empty if nothing takes
  /// turns.
  std::function<std::vector<Turn>(const dg::Discretisation&)> plan;
  /// About how many there will be, for choices that come before the mesh is known.
  int rough_count = 1;
  /// Every monitor sees the first so many turns, and adds these to the names of its results.
  std::vector<std::string> suffixes{""};
};

}  // namespace curlew::em
