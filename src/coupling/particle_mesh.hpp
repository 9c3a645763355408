#pragma once

#include "device/buffer.hpp"
#include "maxwell/discretisation.hpp"
#include "physics/mesh_particle.hpp"

namespace curlew {

/// The wall that a face is, if it is one.
std::optional<Boundary> wall_at(const Beyond& face, const Media& media);

/// One rank's elements as particles walk them, on the device.
template <class T>
struct ParticleMesh {
  explicit ParticleMesh(const Discretisation& space);

  Buffer<ParticleElement<T>> elements;
  Buffer<Gate> gates;
  Buffer<FourVectors<T>> shapes;
  Buffer<Mat3<T>> permeabilities;  ///< empty if all are isotropic
};

}  // namespace curlew
