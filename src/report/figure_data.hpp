#pragma once

#include "results/figure.hpp"
#include "results/json.hpp"

namespace curlew::report {

/// A list of figures, each with its "kind", for other programs to draw. A long series is thinned.
results::Json data_of(const std::vector<results::Figure>& figures);

}  // namespace curlew::report
