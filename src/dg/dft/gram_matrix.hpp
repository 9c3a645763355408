#pragma once

#include <vector>

#include "dg/dft/gram_sums.hpp"
#include "dg/dft/power_spectra.hpp"

namespace curlew::dg {

/// The dot products of weighted vectors, which are made from the sums of `fields`. There is a basis for each
/// factor, and none is empty. The result is [vector of the first basis][vector of the last]. All ranks must
/// call it, and all get it.
std::vector<double> gram_matrix(const PowerSpectra& fields,
                                const std::vector<std::vector<BasisVector>>& bases);

}  // namespace curlew::dg
