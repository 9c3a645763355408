#pragma once

#include <filesystem>

#include "em/ports/port.hpp"
#include "results/figure.hpp"

namespace curlew::monitors {

/// Writes a .vtp file with the faces of the ports that have modes, and E and H of each listed one for 1 W.
void write_port_modes(const std::vector<em::Port>& ports, int order, const std::filesystem::path& path);

/// E of the first few modes of waveguide ports, as arrows.
std::vector<results::Figure> mode_drawings(const std::vector<em::Port>& ports, int order);

}  // namespace curlew::monitors
