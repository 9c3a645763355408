#pragma once

#include "dg/space/discretisation.hpp"

namespace curlew::em {

/// Throws an InputError if a medium in the PML carries backward waves (phase velocity opposite to the group
/// velocity), which a PML amplifies. All ranks must call it.
void refuse_backward_waves(const dg::Discretisation& space, const std::optional<Band>& band);

}  // namespace curlew::em
