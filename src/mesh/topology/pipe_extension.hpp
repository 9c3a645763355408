#pragma once

#include <functional>

#include "mesh/topology/mesh.hpp"

namespace curlew::mesh {

/// The region that `extend_pipe` adds.
inline constexpr const char* pipe_region = "the beam pipes";

/// Extrudes a flat outer surface by a few layers of elements, which are numbered after all others. The
/// surface moves to their far end. The side walls keep the surfaces for which `goes_on` is true, and
/// otherwise lie on none.
void extend_pipe(const GroupName& surface, const std::function<bool(GroupSet)>& goes_on, Mesh& mesh);

}  // namespace curlew::mesh
