#pragma once

#include <optional>
#include <vector>

#include "em/ports/port_terminals.hpp"
#include "mesh/topology/conductors.hpp"

namespace curlew::em {

/// Unless a case gives a direction, E points along the first suitable one of these axes. Their order fits the
/// usual ways to draw a transmission line.
inline constexpr std::array<Point, 3> preferred_axes{{{0, 1, 0}, {1, 0, 0}, {0, 0, 1}}};
/// A direction is suitable if its projection on the wanted one exceeds this.
inline constexpr double suitable_share = 0.3;

inline constexpr const char* no_such_polarization =
    R"(the lowest mode of this guide has no E along the port's "polarization". Turn that, or leave it out.)";

/// The rule that `settle_polarities` follows, for the log.
inline constexpr const char* polarity_rule =
    "the positive terminal is the inner or smaller conductor, or the one at lower y, x or z of two alike, "
    "unless a direction is given; ports between the same conductors agree";

/// Whether a vector points along the first suitable axis or against it. Empty for a zero vector.
std::optional<bool> points_along_an_axis(const Point& vector);

void reverse(PortBranches& branches);

/// A port whose branches agree with each other, but may all have to be reversed.
struct UnsignedPort {
  PortBranches branches;
  std::optional<bool> is_as_directed;  ///< set if the case's direction decides the sign
};

std::vector<PortBranches> settle_polarities(std::vector<UnsignedPort> ports, const mesh::Conductors& metal);

}  // namespace curlew::em
