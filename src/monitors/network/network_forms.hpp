// One network in other waves: for other impedances, by conductor, and in mixed modes.
#pragma once

#include "em/ports/port.hpp"
#include "io/tables/touchstone.hpp"

namespace curlew::monitors {

/// The whole matrix against other impedances, one for each mode.
io::NetworkPoint renormalised(const io::NetworkPoint& modal, const std::vector<double>& ohms);

/// Whether any port lists all of its several TEM modes, and whether those are any port's differential and
/// common ones.
bool has_several_conductors(std::span<const em::NumberedLine> lines);
bool has_pairs(std::span<const em::NumberedLine> lines);

/// In place of its TEM modes, each port has its conductors, each in so many `ohms` against the ground. With
/// `is_mixed`, each pair has its differential mode in twice that, and then its common mode in half.
io::NetworkPoint by_conductor(const io::NetworkPoint& modal, std::span<const em::NumberedLine> lines,
                              double ohms, bool is_mixed);

}  // namespace curlew::monitors
