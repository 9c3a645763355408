// The [fit] table of a case, and its results.
#pragma once

#include "config/requirements.hpp"
#include "config/table.hpp"
#include "fit/settings.hpp"
#include "results/dataset.hpp"

namespace curlew {

Section fit_section();
FitSettings read_fit(const Value& value);
Requirements requirements_of(const FitSettings& fit);
Dataset dataset_of(const FitSettings& fit);

}  // namespace curlew
