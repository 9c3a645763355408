#pragma once

#include "cuda/fused_plan.hpp"
#include "element/reference_element.hpp"

namespace curlew::kernels::gpu {

/// The reference element's operators, in the order in which the lanes of a kernel with this plan read them.
std::vector<std::byte> operator_fragments(const element::ReferenceElement& element, const FusedPlan& plan);

}  // namespace curlew::kernels::gpu
