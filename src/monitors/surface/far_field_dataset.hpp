#pragma once

#include "em/sources/excitations.hpp"
#include "results/dataset.hpp"

namespace curlew::monitors {

/// A row for each frequency and direction. The columns depend on what drives the fields.
results::Dataset far_field_dataset(const std::string& name, const std::vector<double>& hertz,
                                   const em::Excitations& excitations);

}  // namespace curlew::monitors
