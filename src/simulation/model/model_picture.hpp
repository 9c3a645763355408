#pragma once

#include "results/figure.hpp"
#include "simulation/case.hpp"

namespace curlew::simulation {

/// An X-ray view of the case's metal, media and ports, without the PML.
results::Drawing picture_of(const mesh::Mesh& mesh, const dg::Media& media, const CaseSettings& settings);

}  // namespace curlew::simulation
