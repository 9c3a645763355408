#pragma once

#include <string>
#include <vector>

#include "monitors/radar/aspects.hpp"
#include "results/dataset.hpp"

namespace curlew::monitors {

/// A row for each frequency and aspect, with the cross-sections vv, hh and hv.
results::Dataset rcs_dataset(const std::string& name, const std::vector<double>& hertz,
                             const Aspects& aspects);

}  // namespace curlew::monitors
