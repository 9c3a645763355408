#pragma once

#include <optional>
#include <vector>

#include "em/modes/cross_section.hpp"
#include "em/ports/port_terminals.hpp"
#include "mesh/topology/conductors.hpp"

namespace curlew::em {

/// The rule that `settle_polarities` follows, for the log.
inline constexpr const char* polarity_rule =
    "the positive terminal is the inner or smaller conductor, or the one at lower y, x or z of two alike, "
    "unless a direction is given; ports between the same conductors agree";

void reverse(PortBranches& branches);

/// A port whose branches agree with each other, but may all have to be reversed.
struct UnsignedPort {
  PortBranches branches;
  std::optional<bool> is_as_directed;  ///< set if the case's direction decides the sign
};

std::vector<PortBranches> settle_polarities(std::vector<UnsignedPort> ports, const mesh::Conductors& metal);

}  // namespace curlew::em
