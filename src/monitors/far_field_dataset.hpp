#pragma once

#include "maxwell/feeds.hpp"
#include "results/dataset.hpp"

namespace curlew {

/// A row for each frequency and direction. The columns depend on what drives the fields.
Dataset far_field_dataset(const std::string& name, const std::vector<double>& hertz, const Feeds& feeds);

}  // namespace curlew
