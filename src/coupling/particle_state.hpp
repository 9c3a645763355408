#pragma once

#include "coupling/kinds.hpp"
#include "physics/mesh_particle.hpp"
#include "physics/swim.hpp"

namespace curlew {

// What checkpoints hold of particles; see core/serialize.hpp.

void serialize(auto& archive, Kinematics<double>& state) {
  archive(state.position, state.momentum, state.path, state.time);
}

void serialize(auto& archive, TrackPoint& point) { archive(point.state, point.fields.E, point.fields.B); }

/// Of one that is in flight, or yet to start.
void serialize(auto& archive, MeshParticle& own) {
  archive(own.id, own.kind, own.place, own.momentum, own.weight, own.path, own.time, own.wanted);
}

void serialize(auto& archive, ParticleRecord& own) {
  archive(own.id, own.kind, own.status, own.surface, own.state, own.weight);
}

}  // namespace curlew
