// Points on the surfaces of a mesh, from which particles start.
#pragma once

#include "particles/container/particle_loader.hpp"

namespace curlew::particles {

/// The inward area vector of a face, scaled by the curved element's metric at this point.
Point inward_area(const mesh::MeshPart& part, int index, int face, const Point& place);

/// Throws an InputError for an unknown name.
std::vector<mesh::LocalFace> faces_on(const std::vector<GroupName>& surfaces, const mesh::MeshPart& part);

/// Gets a particle that has its place, id and kind, and the inward normal there. It adds what is to start.
using StartOnSurface =
    std::function<void(MeshParticle, const Point& normal, std::vector<MeshParticle>& starts)>;

/// Spreads `count` points evenly over the faces into which `direction` leads, or over all without one. It is
/// collective.
void spread_over(const std::vector<GroupName>& surfaces, const std::optional<Point>& direction,
                 std::int64_t count, ParticleLoader& loader, const StartOnSurface& start);

}  // namespace curlew::particles
