// The [fit] table of a case, and its results.
#pragma once

#include "config/requirements.hpp"
#include "config/table.hpp"
#include "fit/settings.hpp"
#include "results/dataset.hpp"

namespace curlew::fit {

config::Section fit_section();
particles::Species hypothesis_named(const std::string& name, const Origin& origin);
FitSettings read_fit(const config::Value& value);
config::Requirements requirements_of(const FitSettings& fit);
results::Dataset dataset_of(const FitSettings& fit);

}  // namespace curlew::fit
